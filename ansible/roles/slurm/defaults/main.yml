---
# Empty for the first pool of workers.
slurm_default_partition: ''
slurm_extra_conf: ''
# With auto, each worker confines its jobs if it can.
slurm_cgroups: auto
# Read by Muster's plan, which then leaves it to the role to judge the installed packages.
slurm_patched: false
# Read by Muster, which tells the roles in muster_pmix. The group mpi, in any pool, has the same effect.
slurm_pmix: false
# These have the names that ElastiCluster gave them. The first two follow from slurm_cgroups if they are empty.
slurm_proctracktype: ''
slurm_taskplugin: ''
slurm_selecttype: select/cons_tres
slurm_selecttypeparameters: CR_CPU_Memory
slurm_returntoservice: 2
slurm_maxarraysize: 1001
slurm_maxjobcount: 10000

slurm_slurmdtimeout: 120
slurm_memory_percent: 95
slurm_gpu_devices: /dev/nvidia[0-9]*
slurm_wait_seconds: 120
