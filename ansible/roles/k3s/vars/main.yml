---
k3s_server: "{{ muster_nodes | selectattr('groups', 'contains', 'kubernetes_master') | first }}"
k3s_is_server: '{{ inventory_hostname == k3s_server.name }}'
k3s_is_new: "{{ 'muster_new' in group_names }}"
# A server that is new, or has been off, is joined by every node.
k3s_joining: >-
  {{ ansible_play_hosts if k3s_server.name in groups.muster_new | default([])
     else ansible_play_hosts | intersect(groups.muster_new | default([])) }}
k3s_program: /usr/local/bin/k3s
k3s_token_file: /etc/rancher/k3s/agent-token
k3s_architecture: "{{ {'x86_64': 'amd64', 'aarch64': 'arm64'}[ansible_facts.architecture] | default('') }}"
k3s_release: '{{ k3s_releases }}/{{ k3s_version | urlencode }}'
