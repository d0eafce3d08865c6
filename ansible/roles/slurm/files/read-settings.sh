# On the controller: gives what a worker needs to join it. Settings: cluster_id.
file=/var/spool/slurmctld/muster-$cluster_id.key
[ -s "$file" ] && grep -qsx 'Include /etc/slurm/nodes.conf' /etc/slurm/slurm.conf ||
  fail "Its munge key or its slurm.conf is missing, or is not Muster's."
key=$(base64 -w0 "$file") conf=$(base64 -w0 /etc/slurm/slurm.conf)
output key "$key"
output conf "$conf"
