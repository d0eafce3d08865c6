---
# Installs packages_wanted. A node that has them all asks no repository, and so needs no way out.
- name: Check the system
  ansible.builtin.fail:
    msg: The built-in roles are for the Debian and Red Hat families, and this is {{ ansible_facts.distribution }}.
  when: ansible_facts.os_family not in packages_query

- name: Look for {{ packages_label }}
  ansible.builtin.command:
    argv: '{{ packages_query[ansible_facts.os_family] + packages_wanted }}'
  register: packages_found
  changed_when: false
  failed_when: false
  check_mode: false

- name: Install what is missing
  ansible.builtin.include_tasks:
    file: '{{ ansible_facts.os_family }}.yml'
    apply:
      tags: [install]
  when: packages_found.rc != 0 or packages_found.stdout_lines | reject('eq', 'installed') | list | length > 0
