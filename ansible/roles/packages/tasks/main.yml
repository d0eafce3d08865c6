---
# The vars of one import reach the play's other imports, so each entry point passes on only its own.
- name: Install packages_wanted
  ansible.builtin.import_tasks: install.yml
  vars:
    packages_request:
      names: '{{ packages_wanted }}'
      epel: '{{ packages_from_epel }}'
