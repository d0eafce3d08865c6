---
- name: Configure Open MPI and the modules
  muster_script:
    scripts: [mpi/configure.sh, mpi/offer-modules.sh]
    settings:
      private_ip: '{{ muster_private_ip }}'
      has_fabric: '{{ muster_pools[muster_pool].fabric | default(false) }}'
