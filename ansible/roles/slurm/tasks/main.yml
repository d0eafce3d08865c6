---
- name: Check that Slurm's controller runs
  ansible.builtin.fail:
    msg: Slurm's controller is not running. Power on or start the node of the slurm_master pool.
  when: slurm_is_new | bool and slurm_controller.name not in groups.all and not muster_resuming | default(false)

- name: Order the units
  ansible.builtin.import_tasks: units.yml
  when: slurm_is_new | bool

- name: Install
  ansible.builtin.import_tasks: install.yml
  when: slurm_is_new | bool and slurm_own_groups | difference(muster_baked | default([])) | length > 0
  tags: [install]

- name: Check the version
  ansible.builtin.import_tasks: check.yml

# Nodes that are powered on before their controller join when it is.
- name: Join the controller
  when: slurm_controller.name in ansible_play_hosts
  block:
    - name: Share the munge key
      ansible.builtin.import_tasks: munge.yml
      when: slurm_joins | bool or (slurm_is_controller | bool and groups.muster_new | default([]) | length > 0)

    - name: Measure the workers
      ansible.builtin.import_tasks: measure.yml
      when: slurm_joins | bool and slurm_is_worker | bool

    - name: Configure Slurm
      ansible.builtin.import_tasks: configure.yml

    - name: Put the workers to work
      ansible.builtin.import_tasks: admit.yml
      when: slurm_is_controller | bool
