---
slurm_controller: "{{ muster_nodes | selectattr('groups', 'contains', 'slurm_master') | first | default({'name': ''}) }}"
slurm_workers: '{{ groups.slurm_worker | default([]) | intersect(ansible_play_hosts) | list }}'
slurm_is_new: "{{ 'muster_new' in group_names }}"
slurm_is_controller: "{{ 'slurm_master' in group_names }}"
slurm_is_worker: "{{ 'slurm_worker' in group_names }}"
# A new controller has a new key, so then every node joins again.
slurm_joins: "{{ 'muster_new' in group_names or groups.slurm_master | default([]) | intersect(groups.muster_new | default([])) | length > 0 }}"
# A user of any pool can reach Slurm's daemons.
slurm_users_without_sudo: >-
  {%- set names = [] -%}
  {%- for account in [users_accounts | default([]), muster_pools.values() | map(attribute='vars.users_accounts', default=[]) | list] | flatten
        if account is mapping and not account.sudo | default(false) | bool -%}
  {%-   set _ = names.append(account.name | default('')) -%}
  {%- endfor -%}
  {{ names | unique }}
# While the file server is off, a worker that has just booted has no /home, and its slurmd waits for that by itself.
slurm_has_home: >-
  {{ not home_shared | default(true) | bool
     or muster_nodes | selectattr('groups', 'contains', 'nfs_server') | rejectattr('running') | list | length == 0 }}
