---
- name: Add EPEL
  ansible.builtin.dnf:
    name: '{{ packages_epel_release }}'
    lock_timeout: 300
  when: packages_from_epel | bool and ansible_facts.distribution != 'Fedora'
  register: packages_epel

- name: Have dnf install {{ packages_label }}
  ansible.builtin.dnf:
    name: '{{ packages_wanted }}'
    enablerepo: '{{ [] if packages_epel is skipped else [packages_builder_repo] }}'
    lock_timeout: 300
  register: packages_installed
  until: packages_installed is succeeded
  retries: 3
  delay: 15
