---
# Only the nodes in muster_new are set up and have facts gathered. The rest are told who has come and gone.
- name: Tell every node of the others
  hosts: all
  gather_facts: false
  roles:
    - hosts

- name: Set up the basics
  hosts: muster_new
  gather_subset: ['!all']
  roles:
    - hostname
    - time
    - firewall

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
  roles:
    - role: home
      when: home_shared | bool and home_server | length > 0
    - role: users
      when: "'muster_new' in group_names"

- name: Set up Slurm
  hosts: slurm_master:slurm_worker:slurm_submit
  gather_facts: false
  roles:
    - slurm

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
