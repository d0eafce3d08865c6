---
- name: Install {{ packages_label }}
  muster_script:
    scripts: [slurm/order-units.sh, packages/install.sh]
    settings:
      packages_for: '{{ packages_request.roles | default([]) }}'
      packages_wanted: '{{ packages_request.names | default([]) }}'
      node_groups: '{{ group_names }}'
      baked: '{{ muster_baked | default([]) }}'
      serves_home: "{{ packages_serves_home | default('') }}"
      time_sync: "{{ time_sync | default('auto') }}"
      time_zone: "{{ packages_time_zone | default(time_zone | default('')) }}"
      packages_from_epel: '{{ packages_request.epel | default(false) }}'
      packages_epel_release: '{{ packages_epel_release }}'
      packages_builder_repo: '{{ packages_builder_repo }}'
      wait_seconds: 7200
      is_first_try: true
