---
# Before the packages, which start their daemons.
- name: Say when Slurm's daemons may start
  ansible.builtin.command:
    argv: [sh, -c, "{{ lookup('ansible.builtin.file', 'order-units.sh') }}"]
  register: slurm_ordered
  changed_when: slurm_ordered.stdout | length > 0
