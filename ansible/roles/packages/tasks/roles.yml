---
- name: Install what the roles in packages_for need
  ansible.builtin.import_tasks: install.yml
  vars:
    packages_request:
      roles: '{{ packages_for }}'
