# Tells systemd what Slurm's daemons must wait for. It runs before the packages, which start them on Debian.
# Settings: packages_for, node_groups.
has_systemd && has_line "$packages_for" slurm || exit 0
case $newline$node_groups in *"${newline}slurm_"*) ;; *) exit 0 ;; esac

order() { put "/etc/systemd/system/$1.service.d/muster.conf" "# Written by Muster.$newline$2"; }

# With no config, a daemon looks for a controller to fetch one from, and on Debian 13 its start then takes 90 seconds.
# An image may hold both daemons, so each also needs a file that only its own kind of node is given.
# The controller must not start on an empty state while its volume is missing.
controller=$(order slurmctld '[Unit]
ConditionPathExists=/etc/slurm/slurm.conf
ConditionPathExists=/var/spool/slurmctld/muster-figures.json
RequiresMountsFor=/var/spool/slurmctld')

# A worker tries again until /home is mounted. To wait for that would hold up the boot.
worker=$(order slurmd '[Unit]
ConditionPathExists=/etc/slurm/slurm.conf
ConditionPathExists=/etc/slurm/gres.conf
StartLimitIntervalSec=0

[Service]
ExecStartPre=/bin/sh -c '\''! grep -Eq "^[^# ]+ +/home " /etc/fstab || grep -Eq "^[^ ]+ /home " /proc/mounts'\''
Restart=on-failure
RestartSec=10')

[ -n "$controller$worker" ] || exit 0
systemctl daemon-reload
echo $controller $worker
