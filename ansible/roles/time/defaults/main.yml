---
time_zone: ''
# A host without systemd is taken for a container, whose clock is not its own.
time_sync: "{{ ansible_facts.service_mgr == 'systemd' }}"
