---
# A new machine is often busy with unattended upgrades, and lock_timeout does not cover the lock on the lists.
- name: Have apt install {{ packages_label }}
  ansible.builtin.apt:
    name: '{{ packages_wanted }}'
    update_cache: true
    install_recommends: false
    lock_timeout: 300
  register: packages_installed
  until: packages_installed is succeeded
  retries: 3
  delay: 15
