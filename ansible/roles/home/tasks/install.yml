---
- name: Install NFS
  ansible.builtin.import_role:
    name: packages
  vars:
    packages_label: NFS
    packages_wanted: >-
      {{ ['nfs-utils'] if ansible_facts.os_family == 'RedHat'
         else ['nfs-kernel-server'] if inventory_hostname == home_server
         else ['nfs-common'] }}
