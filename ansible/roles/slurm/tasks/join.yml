---
- name: Check that Slurm's controller runs
  ansible.builtin.fail:
    msg: Slurm's controller is not running. Power on or start the node of the slurm_master pool.
  when: slurm_is_new | bool and slurm_controller.name not in groups.all and not muster_resuming | default(false)

# Nodes that are powered on before their controller join when it is.
- name: Join the controller
  when: slurm_controller.name in ansible_play_hosts and not ansible_check_mode
  block:
    - name: Make this cluster's munge key
      muster_script:
        scripts: [slurm/make-key.sh]
        settings:
          cluster_id: '{{ muster_cluster_id }}'
      register: slurm_key
      when: slurm_is_controller | bool
      no_log: true

    - name: Install the munge key
      muster_script:
        scripts: [slurm/install-key.sh]
        settings:
          key: '{{ hostvars[slurm_controller.name].slurm_key.outputs.key }}'
      when: slurm_joins | bool
      no_log: true

    - name: Compose slurm.conf
      ansible.builtin.set_fact:
        slurm_conf: "{{ lookup('ansible.builtin.template', 'slurm.conf.j2') }}"
      when: slurm_is_controller | bool

    - name: Configure Slurm
      muster_script:
        scripts: "{{ ['slurm/run-munge.sh', 'slurm/configure.sh'] + (['slurm/measure.sh'] if slurm_is_worker | bool else []) }}"
        settings:
          slurm_conf: '{{ hostvars[slurm_controller.name].slurm_conf }}'
          is_controller: '{{ slurm_is_controller }}'
          slurm_cgroups: '{{ slurm_cgroups }}'
          slurm_proctracktype: '{{ slurm_proctracktype }}'
          slurm_taskplugin: '{{ slurm_taskplugin }}'
          slurm_memory_percent: '{{ slurm_memory_percent }}'
          slurm_gpu_devices: '{{ slurm_gpu_devices }}'
      register: slurm_configured

    - name: Declare the workers, and run the controller
      muster_script:
        scripts: [slurm/declare.sh]
        settings:
          cluster: '{{ slurm_cluster | to_json }}'
          program: "{{ lookup('ansible.builtin.file', 'declare.py') }}"
          slurm_wait_seconds: '{{ slurm_wait_seconds }}'
      vars:
        slurm_cluster:
          nodes: '{{ muster_nodes }}'
          pools: '{{ muster_pools }}'
          measured: "{{ dict(slurm_workers | zip(slurm_workers | map('extract', hostvars, ['slurm_configured', 'outputs', 'hardware']))) }}"
          default_partition: '{{ slurm_default_partition }}'
          memory_percent: '{{ slurm_memory_percent }}'
      when: slurm_is_controller | bool

    - name: Run the workers
      muster_script:
        scripts: [slurm/start-worker.sh]
      when: slurm_is_worker | bool and slurm_has_home | bool

    - name: Wait until the new workers are up in Slurm
      muster_script:
        scripts: [slurm/admit.sh, slurm/settle.sh]
        settings:
          running: "{{ muster_nodes | selectattr('running') | map(attribute='name') | list }}"
          names: '{{ slurm_workers | intersect(groups.muster_new | default([])) | list if slurm_has_home | bool else [] }}'
          slurm_wait_seconds: '{{ slurm_wait_seconds }}'
      when: slurm_is_controller | bool
