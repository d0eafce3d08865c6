---
- name: Install
  ansible.builtin.import_role:
    name: packages
    tasks_from: roles.yml
  vars:
    packages_label: NFS
    packages_for: [home]
    packages_serves_home: "{{ 'yes' if inventory_hostname == home_server else 'no' }}"
  when: home_is_new | bool
  tags: [install]

- name: Share /home
  ansible.builtin.import_tasks: share.yml
