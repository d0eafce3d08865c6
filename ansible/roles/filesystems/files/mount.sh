# Settings: entries (lines for /etc/fstab), open_paths (of the file systems that Muster made), filesystems_wait_seconds.
[ -n "$entries" ] || exit 0
: >>/etc/fstab

printf '%s\n' "$entries" | while read -r source folder type options _; do
  entry="$source $folder $type $options 0 0"
  if ! grep -qxF "$entry" /etc/fstab; then
    ! is_mounted "$folder" || fail "Something else is mounted on $folder. Unmount it, or give $source another folder."
    ! awk -v folder="$folder" '$1 !~ /^#/ && $2 == folder { found = 1 } END { exit !found }' /etc/fstab ||
      fail "/etc/fstab has another line for $folder. Remove it, or give $source another folder."
    # The kernel would list the mount under the link's target, so it would never be seen as mounted.
    real=$(readlink -m "$folder")
    [ "$real" = "$folder" ] || fail "$folder is a link to $real. Mount $source there instead."
    mkdir -p "$folder"
    [ -z "$(ls -A "$folder")" ] || fail "$source would hide the files in $folder. Move them away, or choose another folder."
    # So that no job writes to the root disk while the server is away. Once it is listed, the unit below may mount it at
    # any moment, and these would change the server's folder.
    chown root:root "$folder"
    chmod 755 "$folder"
  fi

  if ! is_mounted "$folder"; then
    mkdir -p "$folder"
    # A new mount target may take a while to let its first client in.
    deadline=$(($(date +%s) + filesystems_wait_seconds))
    until said=$(timeout --signal=KILL "$filesystems_wait_seconds" mount -t "$type" -o "$options" "$source" "$folder" 2>&1 </dev/null); do
      ! is_mounted "$folder" || break
      case $said in *'access denied'* | *'No such file'* | *'incorrect mount option'* | *'not supported'*) deadline=0 ;; esac
      [ "$(date +%s)" -lt $deadline ] ||
        fail "$source could not be mounted on $folder. ${said:-Its server does not answer.}${newline}Check that the server exports it to this node's address, and that no firewall is in the way."
      sleep 2
    done
    echo "$folder"
  fi
  grep -qxF "$entry" /etc/fstab || put /etc/fstab "$(cat /etc/fstab && echo "$entry")"

  # On a new one only root could write.
  if has_line "$open_paths" "$folder"; then
    timeout --signal=KILL 60 sh -c 'case $(stat -c %u:%a "$0"):$(ls -A "$0" | head -n 1) in 0:755: | 0:777:) chmod 1777 "$0" && echo "$0" ;; esac' "$folder" ||
      fail "$source does not answer on $folder."
  fi
done

# A unit of our own mounts them at boot, since systemd would try once, and hold the boot up meanwhile.
has_systemd || exit 0
program=/usr/local/sbin/muster-filesystems
put_program $program '# Usage: muster-filesystems mount|check
absent() {
  awk "\$1 !~ /^#/ && \$4 ~ /,x-muster\$/ { print \$2 }" /etc/fstab | while read -r folder; do is_mounted "$folder" || echo "$folder"; done
}
while folders=$(absent) && [ -n "$folders" ]; do
  [ "$1" = mount ] || fail Not mounted yet: $folders
  for folder in $folders; do { mkdir -p "$folder" && mount "$folder"; } || sleep 5; done
done'
put_unit muster-filesystems.service "[Unit]
Description=Mount the shared file systems once their servers answer
Wants=network-online.target
After=network-online.target

[Service]
ExecStart=$program mount
RemainAfterExit=yes

[Install]
WantedBy=multi-user.target"
changed=$(put /etc/systemd/system/slurmd.service.d/muster-filesystems.conf "# Written by Muster.
[Unit]
StartLimitIntervalSec=0

[Service]
ExecStartPre=$program check
Restart=on-failure
RestartSec=10")
[ -z "$changed" ] || systemctl daemon-reload
