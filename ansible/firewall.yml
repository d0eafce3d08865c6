---
# Runs before any other playbook, whatever user and tags that one is run with, so that no service listens unguarded.
- name: Put up the firewall
  hosts: all
  gather_facts: false
  become: true
  become_user: root
  tags: [always]
  tasks:
    - name: Enforce ssh_from on the node
      ansible.builtin.import_role:
        name: firewall
        tasks_from: nftables.yml
      when: muster_pool in muster_firewall.pools and not ansible_check_mode
