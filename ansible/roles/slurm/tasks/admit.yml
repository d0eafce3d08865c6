---
- name: Wait until the new workers are up in Slurm
  ansible.builtin.command:
    argv: [sh, -c, "{{ lookup('ansible.builtin.file', 'admit.sh') }}", admit, '{{ slurm_wait_seconds }}']
    stdin: "{{ groups.slurm_worker | default([]) | intersect(groups.muster_new | default([])) | intersect(ansible_play_hosts) | join('\n') }}"
  register: slurm_admitted
  changed_when: slurm_admitted.stdout | length > 0
