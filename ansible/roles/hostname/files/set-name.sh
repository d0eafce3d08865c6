# Settings: host_name.
read -r current </proc/sys/kernel/hostname
if [ "$current" != "$host_name" ]; then
  hostname "$host_name"
  echo "$host_name"
fi
put /etc/hostname "$host_name"
put /etc/cloud/cloud.cfg.d/99-muster.cfg "preserve_hostname: true${newline}manage_etc_hosts: false"

# On loopback, other nodes could not reach the name.
grep -q '^127\.0\.1\.1[[:space:]]' /etc/hosts || exit 0
exec 9>/run/muster-nodes.lock
flock 9
hosts=$(sed '/^127\.0\.1\.1[[:space:]]/d' /etc/hosts)
put /etc/hosts "$hosts"
