# Usage: muster-nodes take <LIST, or muster-nodes follow ADDRESS PORT
# The list has the lines `host ADDRESS NAME...`, `slurm NAMES HOSTNAMES` and `trust ADDRESS`.

# Stores the list, puts its hosts at the top of /etc/hosts, and runs the programs that use the rest.
take() {
  exec 9>/run/muster-nodes.lock
  flock 9
  list=$(grep -E '^(host|slurm|trust) [][:alnum:][ _.,:-]+$') || true
  put /var/lib/muster/nodes "$list"
  # With `manage_etc_hosts: true` in the user data, cloud-init writes /etc/hosts from a template at each boot.
  # A template's first line names its language, and those with placeholders would put the host's name on loopback.
  is_debian && family=debian || family=redhat
  for file in /etc/hosts /etc/cloud/templates/hosts.$family.tmpl; do
    [ -e "$file" ] || continue
    hosts=$(awk 'FILENAME == ARGV[1] { if (sub(/^host /, "")) hosts = hosts $0 "\n"; next }
      FNR == 1 && /^## *template/ { head = $0 "\n"; next }
      /^# BEGIN Muster$/, /^# END Muster$/ { next }
      !/^(127\.|::1).*[{]/ { rest = rest $0 "\n" }
      END { printf "%s# BEGIN Muster\n%s# END Muster\n%s", head, hosts, rest }' /var/lib/muster/nodes "$file")
    put "$file" "$hosts"
  done
  for program in /etc/muster/nodes.d/*; do
    [[ ! -x $program || ${program##*/} == *.* ]] || "$program"
  done
}

# The server sends each list as one line, and an empty line every five seconds to show that it is there.
follow() {
  taken=$(cat /var/lib/muster/nodes)
  while :; do
    # The kernel would wait ever longer between its tries at a server that is off.
    if timeout 3 bash -c ': <"/dev/tcp/$0/$1"' "$1" "$2" 2>/dev/null && { exec 3<"/dev/tcp/$1/$2"; } 2>/dev/null; then
      while read -r -t 15 -u 3 line; do
        [ -n "$line" ] || continue
        list=$(tr ';' '\n' <<<"$line")
        # A list that the server has not changed must not undo what a user's playbook has done since.
        [ "$list" != "$taken" ] || continue
        "$0" take <<<"$list" 3<&- || break
        taken=$list
      done
      exec 3<&-
    fi
    sleep 2
  done
}

case ${1-} in
take | follow) "$@" ;;
*) fail 'Usage: muster-nodes take <LIST, or muster-nodes follow ADDRESS PORT' ;;
esac
