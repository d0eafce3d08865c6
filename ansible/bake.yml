---
# The roles' install steps alone, for an image. Unlike site.yml, it needs no controller or server beside the node.
- name: Install what the pool's groups need
  hosts: all
  gather_subset: ['!all']
  tasks:
    - name: Install chrony, and the time zones for any pool that names one
      ansible.builtin.import_role:
        name: time
        tasks_from: install.yml
      vars:
        time_zone_needed: true

    - name: Install NFS
      ansible.builtin.import_role:
        name: home
        tasks_from: install.yml
      when: home_shared | bool and group_names | select('match', 'slurm_|nfs_server$') | list | length > 0

    - name: Order Slurm's units
      ansible.builtin.import_role:
        name: slurm
        tasks_from: units.yml
      when: slurm_own_groups | length > 0

    - name: Install Slurm
      ansible.builtin.import_role:
        name: slurm
        tasks_from: install.yml
      when: slurm_own_groups | length > 0

    - name: Install k3s
      ansible.builtin.import_role:
        name: k3s
        tasks_from: install.yml
      when: "'kubernetes_master' in group_names or 'kubernetes_worker' in group_names"

    - name: Install the desktop
      ansible.builtin.import_role:
        name: desktop
        tasks_from: install.yml
      when: "'desktop' in group_names"
