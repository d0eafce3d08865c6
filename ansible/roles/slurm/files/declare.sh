# Tells the controller of the nodes, and runs it. Settings: cluster (JSON), program (declare.py), slurm_wait_seconds.
exec 9>/run/muster-slurm.lock
flock 9
python=$(find_python)
results=$(printf '%s\n' "$cluster" | "$python" -c "$program")
eval "$results"
put /var/spool/slurmctld/muster-figures.json "$figures"
changed=$(put /etc/slurm/nodes.conf "$conf")
echo "$changed"
# The names, hardware and partitions alone. Only a change in those needs a restart, which running jobs survive.
put /var/lib/muster/slurm-structure "$structure"
printf '%s\n' "$former" >/var/lib/muster/slurm-former
started=$(run_daemon slurmctld /etc/slurm/slurm.conf /etc/slurm/node.conf /var/lib/muster/slurm-structure)
echo "$started"
# A command that finds the port closed waits a whole second.
[ -z "$started" ] || sleep 0.2
[ -z "$changed" ] || reload_slurmd

deadline=$(($(date +%s) + slurm_wait_seconds))
until listing=$(sinfo --summarize 2>&1); do
  [ "$(date +%s)" -lt $deadline ] ||
    fail "Slurm is not ready after $slurm_wait_seconds seconds: $listing. See \`journalctl -u slurmctld\`, and check slurm_extra_conf."
  sleep 0.2
done
printf '%s\n' "$addresses" | while read -r names; do [ -z "$names" ] || scontrol update $names; done
output declared "$declared"
