---
# Only the nodes in muster_new are set up. The other hosts are told who has come and gone.
# Muster gives most of Slurm's workers the same scripts without Ansible, in features/setup/join/tasks.ts.
- name: Tell the nodes of one another
  hosts: all
  gather_facts: false
  roles:
    - hosts

- name: Set up the basics
  hosts: muster_new
  gather_facts: false
  tasks:
    - name: Name the host
      ansible.builtin.import_role:
        name: hostname

    - name: Open firewalld
      ansible.builtin.import_role:
        name: firewall

    - name: Share the list of nodes
      ansible.builtin.import_role:
        name: hosts
        tasks_from: share.yml

    - name: Install all packages at once
      ansible.builtin.import_role:
        name: packages
        tasks_from: roles.yml
      vars:
        packages_label: the packages
        packages_for: [time, home, slurm, scratch, mpi, gpu, containers]
        packages_serves_home: >-
          {{ '' if not home_shared | default(true) | bool or not muster_servers.home
             else 'yes' if inventory_hostname == muster_servers.home.name else 'no' }}
      tags: [install]

    - name: Make /scratch
      ansible.builtin.import_role:
        name: scratch

    - name: Set the time
      ansible.builtin.import_role:
        name: time
        tasks_from: configure.yml

    # Before Slurm, which counts the GPUs that have a driver.
    - name: Load NVIDIA's driver
      ansible.builtin.import_role:
        name: gpu
        tasks_from: configure.yml
      when: "'gpu' in group_names"

    - name: Configure Open MPI and the modules
      ansible.builtin.import_role:
        name: mpi
        tasks_from: configure.yml
      when: "'mpi' in group_names"

    - name: Check that users can run containers
      ansible.builtin.import_role:
        name: containers
        tasks_from: configure.yml
      when: "'containers' in group_names"

# Slurm may be running already, so no node gets its users before this has passed.
- name: Check the Slurm that is installed
  hosts: slurm_master:slurm_worker:slurm_submit:&muster_new
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Check the version
      ansible.builtin.import_role:
        name: slurm
        tasks_from: check.yml

- name: Share /home and add users
  hosts: all
  gather_facts: false
  tasks:
    - name: Share /home
      ansible.builtin.import_role:
        name: home
        tasks_from: share.yml
      when: home_shared | bool and home_server | length > 0

    - name: Add users
      ansible.builtin.import_role:
        name: users
      when: "'muster_new' in group_names"

- name: Set up Slurm
  hosts: slurm_master:slurm_worker:slurm_submit
  gather_facts: false
  tasks:
    - name: Join the controller
      ansible.builtin.import_role:
        name: slurm
        tasks_from: join.yml

    - name: Watch for a spot notice
      ansible.builtin.import_role:
        name: spot
      when: "'muster_new' in group_names and 'slurm_worker' in group_names"

- name: Gather the facts that the other roles need
  hosts: kubernetes_master:kubernetes_worker:desktop:&muster_new
  gather_subset: ['!all']

- name: Set up Kubernetes
  hosts: kubernetes_master:kubernetes_worker
  gather_facts: false
  roles:
    - k3s

- name: Set up the desktops
  hosts: desktop:&muster_new
  gather_facts: false
  roles:
    - desktop
