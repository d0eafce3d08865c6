# On the controller, after the workers have started. Settings: running (the names of the nodes that run).
# A controller that has restarted takes some seconds to hear from the old workers, which look down until then.
for pause in 0.2 0.3 0.5 0.5 0.5 0.5 0.5 0.5 0.5 1 1 1 1 2 2 3 0; do
  listing=$(sinfo --all --noheader --Node --format='%N %T')
  printf '%s\n' "$running" "$listing" | awk 'NF == 1 { runs[$1] } $2 == "unknown" && $1 in runs { found = 1 } END { exit !found }' || break
  sleep $pause
done

# Until a renamed worker's slurmd has restarted, it can register under its old name.
for name in $(printf '%s\n' "$listing" | awk 'FILENAME == ARGV[1] { former[$1]; next }
  $1 in former && $2 !~ /^(alloc|mix|comp|draining|failing)/ { print $1; delete former[$1] }' /var/lib/muster/slurm-former -); do
  scontrol update NodeName="$name" State=FUTURE Reason='muster: removed'
  echo "Hid $name."
done
