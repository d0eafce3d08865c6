---
# The roles' install steps alone, for an image. Unlike site.yml, it needs no controller or server beside the node.
- name: Install what the pool's groups need
  hosts: all
  gather_subset: ['!all']
  tasks:
    - name: Install the packages
      ansible.builtin.import_role:
        name: packages
        tasks_from: roles.yml
      vars:
        packages_label: the packages
        packages_for: [time, home, slurm, mpi, gpu, containers]
        # The builder may lack the GPU that the pool's nodes have.
        packages_baking: true
        # A pool may name a time zone later.
        packages_time_zone: UTC
        packages_serves_home: >-
          {{ '' if not home_shared | default(true) | bool or group_names | select('match', 'slurm_|nfs_server$') | list | length == 0
             else 'yes' if muster_servers.home else 'no' }}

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
