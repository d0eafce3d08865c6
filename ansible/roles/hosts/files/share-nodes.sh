# Runs the service muster-nodes, by which a node hears of others without being logged in to.
# Settings: server_address (empty if the cluster has no server), server_runs, and on the server itself, program (list-server.py).
# Only root can listen on this port, and NFS takes none so low.
port=301

if [ -z "$server_address" ]; then
  [ -e /var/lib/muster/muster-nodes.sha256 ] || exit 0
  if has_systemd; then systemctl --quiet disable --now muster-nodes; else service muster-nodes stop; fi
  rm -f /etc/systemd/system/muster-nodes.service /etc/init.d/muster-nodes /etc/rc?.d/???muster-nodes /var/lib/muster/muster-nodes.sha256
  echo muster-nodes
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

if has_systemd; then
  definition=/etc/systemd/system/muster-nodes.service
  put_unit muster-nodes.service "[Unit]
Description=Keep the list of the cluster's nodes current
After=network.target

[Service]
ExecStart=$command
Restart=always
RestartSec=2
LimitNOFILE=65536
TasksMax=infinity

[Install]
WantedBy=multi-user.target"
else
  definition=/etc/init.d/muster-nodes
  put $definition "#!/bin/sh
### BEGIN INIT INFO
# Provides: muster-nodes
# Default-Start: 2 3 4 5
### END INIT INFO
daemon='start-stop-daemon --quiet --pidfile /run/muster-nodes.pid'
case \$1 in
start) \$daemon --start --oknodo --background --make-pidfile --startas ${command%% *} -- ${command#* } ;;
stop) \$daemon --stop --oknodo --retry 5 --remove-pidfile ;;
restart) \$0 stop && \$0 start ;;
status) \$daemon --status ;;
esac" 755
fi
changed=$(run_daemon muster-nodes $file $definition)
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
