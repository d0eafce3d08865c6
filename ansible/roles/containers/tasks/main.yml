---
- name: Install
  ansible.builtin.import_role:
    name: packages
    tasks_from: roles.yml
  vars:
    packages_label: Apptainer
    packages_for: [containers]
  tags: [install]

- name: Configure
  ansible.builtin.import_tasks: configure.yml
