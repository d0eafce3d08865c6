cd /etc/slurm
run_daemon slurmd slurm.conf node.conf hardware.conf gres.conf cgroup.conf
