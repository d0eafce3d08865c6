---
slurm_default_partition: '{{ slurm_pools | first | default("") }}'
slurm_extra_conf: ''
slurm_cgroups: false
slurm_memory_percent: 95
slurm_gpu_devices: /dev/nvidia[0-9]*
slurm_wait_seconds: 120
