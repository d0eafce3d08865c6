# On the controller, after the workers have started: until then a renamed one's slurmd can register under its old name.
listing=$(sinfo --all --noheader --Node --format='%N %T')
for name in $(printf '%s\n' "$listing" | awk 'FILENAME == ARGV[1] { former[$1]; next }
  $1 in former && $2 !~ /^(alloc|mix|comp|draining|failing)/ { print $1; delete former[$1] }' /var/lib/muster/slurm-former -); do
  scontrol update NodeName="$name" State=FUTURE Reason='muster: removed'
  echo "Hid $name."
done
