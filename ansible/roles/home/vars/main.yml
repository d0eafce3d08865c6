---
home_server: "{{ muster_servers.home.name | default('') }}"
home_is_new: "{{ 'muster_new' in group_names }}"
