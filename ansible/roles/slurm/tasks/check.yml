---
# A node that is powered on starts Slurm by itself, so a refusal then would only keep it from its work.
- name: Refuse a Slurm that lets any user become root
  muster_script:
    scripts: [slurm/root-holes.sh]
    settings:
      users: "{{ slurm_users_without_sudo | join(', ') }}"
  when: slurm_is_new | bool and not muster_resuming | default(false) and slurm_users_without_sudo | length > 0
