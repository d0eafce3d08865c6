---
slurm_controller: "{{ muster_nodes | selectattr('groups', 'contains', 'slurm_master') | first | default({'name': ''}) }}"
slurm_pools: "{{ muster_pools | dict2items | selectattr('value.groups', 'contains', 'slurm_worker') | map(attribute='key') | list }}"
slurm_own_groups: "{{ group_names | intersect(['slurm_master', 'slurm_worker', 'slurm_submit']) }}"
slurm_is_new: "{{ 'muster_new' in group_names }}"
slurm_is_controller: "{{ 'slurm_master' in group_names }}"
slurm_is_worker: "{{ 'slurm_worker' in group_names }}"
# A new controller has a new key and knows no node's figures, so then every node joins again.
slurm_joins: "{{ 'muster_new' in group_names or groups.slurm_master | default([]) | intersect(groups.muster_new | default([])) | length > 0 }}"
# A user of any pool can reach Slurm's daemons.
slurm_users_without_sudo: >-
  {%- set names = [] -%}
  {%- for account in [users_accounts | default([]), muster_pools.values() | map(attribute='vars.users_accounts', default=[]) | list] | flatten
        if account is mapping and not account.sudo | default(false) | bool -%}
  {%-   set _ = names.append(account.name | default('')) -%}
  {%- endfor -%}
  {{ names | unique }}
slurm_figures_file: /var/spool/slurmctld/muster-figures.json
# With Slurm's state, so that one volume keeps both through a rebuild.
slurm_key_file: /var/spool/slurmctld/muster-{{ muster_cluster_id }}.key
# All nodes share one slurm.conf, so every worker must be able to. Only the controller knows.
slurm_can_confine: >-
  {%- set workers = muster_nodes | map(attribute='name') | select('in', slurm_known) | map('extract', slurm_known) | list -%}
  {{ workers | length > 0 and workers | map(attribute='cgroups', default=false) | reject | list | length == 0 }}
# While the file server is off, a worker that has just booted has no /home, and its slurmd waits for that by itself.
slurm_has_home: >-
  {{ not home_shared | default(true) | bool
     or muster_nodes | selectattr('groups', 'contains', 'nfs_server') | rejectattr('running') | list | length == 0 }}
slurm_packages:
  Debian:
    all: [munge, slurm-client]
    controller: [slurmctld]
    worker: [slurmd]
  RedHat:
    all: [munge, slurm]
    controller: [slurm-slurmctld]
    worker: [slurm-slurmd]
