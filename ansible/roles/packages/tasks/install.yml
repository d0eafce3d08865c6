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
      with_pmix: '{{ muster_pmix | default(false) }}'
      recipes: "{{ query('ansible.builtin.file', *packages_recipes) }}"
      find_gpus: "{{ lookup('ansible.builtin.file', role_path ~ '/../gpu/files/find-gpus.sh') }}"
      is_baking: '{{ packages_baking | default(false) }}'
      gpu_driver_branch: "{{ gpu_driver_branch | default('') }}"
      gpu_kernel_modules: "{{ gpu_kernel_modules | default('auto') }}"
      containers_deb_url: "{{ containers_deb_url | default('') }}"
      containers_deb_sha256: "{{ containers_deb_sha256 | default('') }}"
      scratch_models: '{{ scratch_models | default([]) }}'
      wait_seconds: 7200
      is_first_try: true
  vars:
    packages_recipes:
      - '{{ role_path }}/../mpi/files/packages.sh'
      - '{{ role_path }}/../gpu/files/packages.sh'
      - '{{ role_path }}/../containers/files/packages.sh'
      - '{{ role_path }}/../filesystems/files/packages.sh'
      - '{{ role_path }}/../scratch/files/packages.sh'
