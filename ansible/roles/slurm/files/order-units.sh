# Tells systemd what Slurm's daemons must wait for. It prints what it has changed.
set -eu
[ -d /run/systemd/system ] || exit 0

put() {
  folder=/etc/systemd/system/$1.service.d
  wanted=$(echo '# Written by Muster.' && cat)
  [ "$wanted" != "$(cat "$folder/muster.conf" 2>/dev/null)" ] || return 0
  mkdir -p "$folder"
  printf '%s\n' "$wanted" >"$folder/muster.conf"
  echo "$1"
}

# With no config, a daemon looks for a controller to fetch one from, and on Debian 13 its start then takes 90 seconds.
# An image may hold both daemons, so each also needs a file that only its own kind of node is given.
# The controller must not start on an empty state while its volume is missing.
# A worker tries again until /home is mounted. To wait for that would hold up the boot.
changed=$(
  put slurmctld <<'END'
[Unit]
ConditionPathExists=/etc/slurm/slurm.conf
ConditionPathExists=/var/spool/slurmctld/muster-figures.json
RequiresMountsFor=/var/spool/slurmctld
END
  put slurmd <<'END'
[Unit]
ConditionPathExists=/etc/slurm/slurm.conf
ConditionPathExists=/etc/slurm/gres.conf
StartLimitIntervalSec=0

[Service]
ExecStartPre=/bin/sh -c '! grep -Eq "^[^# ]+ +/home " /etc/fstab || grep -Eq "^[^ ]+ /home " /proc/mounts'
Restart=on-failure
RestartSec=10
END
)
[ -z "$changed" ] || systemctl daemon-reload
echo "$changed"
