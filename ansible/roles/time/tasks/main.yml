---
- name: Install
  ansible.builtin.import_role:
    name: packages
    tasks_from: roles.yml
  vars:
    packages_label: chrony and tzdata
    packages_for: [time]
  tags: [install]

- name: Configure
  ansible.builtin.import_tasks: configure.yml
