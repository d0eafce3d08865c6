# Runs the service muster-nodes, by which a node hears of others without being logged in to.
# Settings: server_address (empty if the cluster has no server), server_runs, and on the server itself, program (list-server.py).
# Only root can listen on this port, and NFS takes none so low.
port=301

if [ -z "$server_address" ]; then
  remove_service muster-nodes
  exit 0
fi

if [ -n "$program" ]; then
  file=/usr/local/lib/muster/list-server.py
  put $file "$program"
  command="$(find_python) $file $port"
else
  file=/usr/local/sbin/muster-nodes
  command="$file follow $server_address $port"
fi

changed=$(run_service muster-nodes "Keep the list of the cluster's nodes current" "$command" $file)
echo "$changed"
# It may still be waiting for a server that has since been replaced or restarted.
if [ -z "$changed$program" ]; then
  if has_systemd; then systemctl restart muster-nodes; else service muster-nodes restart; fi >&2
fi

is_true "$server_runs" || exit 0
for pause in 0.1 0.2 0.5 1 2 4 8; do
  ! timeout 10 bash -c 'read -r list <"/dev/tcp/$0/$1"' "$server_address" $port 2>/dev/null || exit 0
  sleep $pause
done
fail "$server_address does not answer on port $port, where it serves the names of the nodes. Let the nodes reach one another on that port."
