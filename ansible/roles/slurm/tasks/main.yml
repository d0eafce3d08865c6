---
- name: Install
  ansible.builtin.import_role:
    name: packages
    tasks_from: roles.yml
  vars:
    packages_label: Slurm
    packages_for: [slurm]
  when: slurm_is_new | bool
  tags: [install]

- name: Check the version
  ansible.builtin.import_tasks: check.yml

# Workers find one another in /etc/hosts. By its path, since a user may well have a role named hosts.
- name: List the nodes
  ansible.builtin.import_tasks: ../../hosts/tasks/main.yml

- name: Join the controller
  ansible.builtin.import_tasks: join.yml
