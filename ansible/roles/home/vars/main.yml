---
home_server: >-
  {{ (muster_nodes | selectattr('groups', 'contains', 'nfs_server') | list
      + muster_nodes | selectattr('groups', 'contains', 'slurm_master') | list)
     | map(attribute='name') | first | default('') }}
home_is_new: "{{ 'muster_new' in group_names }}"
