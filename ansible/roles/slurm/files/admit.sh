# Usage: admit SECONDS <NAMES. Waits for the controller, and until those workers answer it.
# A name may come back with the state of the machine that last had it, so what Muster or a wrong size caused is undone.
deadline=$(($(date +%s) + $1))
names=$(cat)
while :; do
  if listing=$(sinfo --all --noheader --Node --format='%N|%T|%E' 2>&1); then
    waiting=$(printf '%s\n--\n%s\n' "$listing" "$names" | awk -F'|' '
      $0 == "--" { asked = 1; next }
      !asked { state[$1] = $2; reason[$1] = $3; next }
      $0 == "" { next }
      !($1 in state) { print "resume", $1, "is not listed"; next }
      reason[$1] ~ /^(muster:|Low |gres\/)/ { print "resume", $1, "is " state[$1] " (" reason[$1] ")"; next }
      state[$1] ~ /^(unk|down|inval)|\*/ { print "wait", $1, "is " state[$1] " (" reason[$1] ")" }')
    [ -n "$waiting" ] || exit 0
    for name in $(printf '%s\n' "$waiting" | awk '$1 == "resume" { print $2 }'); do
      scontrol update NodeName="$name" State=RESUME 2>/dev/null && echo "Resumed $name."
    done
    problem="$(printf '%s\n' "$waiting" | cut -d' ' -f2- | head -n 5 | paste -sd,). See \`journalctl -u slurmd\` there."
  else
    problem="$listing. See \`journalctl -u slurmctld\`, and check slurm_extra_conf."
  fi
  if [ "$(date +%s)" -ge "$deadline" ]; then
    echo "Slurm is not ready after $1 seconds: $problem" >&2
    exit 1
  fi
  sleep 1
done
