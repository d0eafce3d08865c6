---
# The NVMe disks that are part of the machine. The clouds' network disks are NVMe too, under other names.
scratch_models: [Amazon EC2 NVMe Instance Storage, Microsoft NVMe Direct Disk, Microsoft NVMe Direct Disk v2]
