---
- name: Wait until the new workers are up in Slurm
  ansible.builtin.command:
    argv: [sh, -c, "{{ lookup('ansible.builtin.file', 'admit.sh') }}", admit, '{{ slurm_wait_seconds }}']
    stdin: "{{ groups.slurm_worker | default([]) | intersect(groups.muster_new | default([])) | intersect(ansible_play_hosts) | join('\n') }}"
  when: slurm_has_home | bool
  register: slurm_admitted
  changed_when: slurm_admitted.stdout | length > 0

# A renamed worker's slurmd can register once more under its old name, and Slurm then lists that name again.
- name: Hide the names of former workers that hold no job
  ansible.builtin.shell:
    cmd: |
      set -e
      former=$(cat)
      listing=$(sinfo --all --noheader --Node --format='%N %T')
      for name in $(printf '%s\n' "$listing" | awk '$2 !~ /^(alloc|mix|comp|draining|failing)/ { print $1 }' | grep -Fx "$former"); do
        scontrol update NodeName="$name" State=FUTURE Reason='muster: removed'
        echo "Hid $name."
      done
    stdin: "{{ slurm_former_workers | join('\n') }}"
  vars:
    slurm_former_workers: "{{ slurm_known | list | difference(muster_nodes | map(attribute='name') | list) }}"
  when: slurm_former_workers | length > 0
  register: slurm_hidden
  changed_when: slurm_hidden.stdout | length > 0
