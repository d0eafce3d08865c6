---
slurm_default_partition: '{{ slurm_pools | first | default("") }}'
slurm_extra_conf: ''
slurm_cgroups: '{{ slurm_can_confine }}'
# Read by Muster's plan, which then leaves it to the role to judge the installed packages.
slurm_patched: false
# These have the names that ElastiCluster gave them.
slurm_proctracktype: proctrack/{{ 'cgroup' if slurm_cgroups | bool else 'linuxproc' }}
slurm_taskplugin: task/affinity{{ ',task/cgroup' if slurm_cgroups | bool else '' }}
slurm_selecttype: select/cons_tres
slurm_selecttypeparameters: CR_CPU_Memory
slurm_returntoservice: 2
slurm_maxarraysize: 1001
slurm_maxjobcount: 10000

slurm_memory_percent: 95
slurm_gpu_devices: /dev/nvidia[0-9]*
slurm_wait_seconds: 120
