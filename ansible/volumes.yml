---
# Runs before any other playbook, whatever user and tags that one is run with.
- name: Mount the volumes
  hosts: all
  gather_facts: false
  become: true
  become_user: root
  tags: [always]
  roles:
    - role: volumes
      when: volumes_to_mount | length > 0
    - role: filesystems
      when: "muster_filesystems is defined and 'muster_new' in group_names"
