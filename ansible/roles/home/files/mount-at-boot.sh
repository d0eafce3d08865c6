# Settings: home_server, home_mount_options.
options=$home_mount_options

# systemd lets nobody log in while it is mounting /home, so a unit of our own does that, and holds logins up only briefly.
if has_systemd; then
  options=$options,noauto
  put_unit muster-home.service '[Unit]
Description=Mount /home once its server answers
Wants=network-online.target
After=network-online.target
Before=remote-fs.target

[Service]
ExecStartPre=-/usr/bin/timeout 20 /bin/mount -o fg,retry=1 /home
ExecStart=/bin/sh -c '\''until grep -q " /home nfs" /proc/mounts || mount -o fg,retry=1 /home; do sleep 5; done'\''
RemainAfterExit=yes

[Install]
WantedBy=remote-fs.target'
fi

entry="$home_server:/home /home nfs $options 0 0"
: >>/etc/fstab
! grep -qxF "$entry" /etc/fstab || exit 0
others=$(awk '$1 ~ /^#/ || $1 !~ /:\/home$/ || $2 != "/home"' /etc/fstab)
put /etc/fstab "${others:+$others$newline}$entry"
