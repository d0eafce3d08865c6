---
- name: Add EPEL
  ansible.builtin.dnf:
    name: '{{ packages_epel_release }}'
    lock_timeout: 300
  when: packages_needs_epel | bool

- name: Have dnf install {{ packages_label }}
  ansible.builtin.dnf:
    name: '{{ packages_wanted }}'
    enablerepo: '{{ [packages_builder_repo] if packages_needs_epel | bool else [] }}'
    lock_timeout: 300
  register: packages_installed
  until: packages_installed is succeeded
  retries: 3
  delay: 15
