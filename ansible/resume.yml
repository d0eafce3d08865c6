---
# A node that was off may have missed anything, from a new neighbour to a new user, so it is set up again.
- name: Catch up after a power-on
  ansible.builtin.import_playbook: site.yml
  vars:
    muster_resuming: true
