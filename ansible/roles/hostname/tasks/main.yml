---
- name: Set the host name
  muster_script:
    scripts: [hostname/set-name.sh]
    settings:
      # A pool's name may have an underscore, and a host's may not.
      host_name: "{{ inventory_hostname | replace('_', '-') }}"
