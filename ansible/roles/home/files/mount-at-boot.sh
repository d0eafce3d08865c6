# Usage: mount-at-boot SERVER:/home OPTIONS. It prints what it has changed.
set -eu
options=$2

# systemd lets nobody log in while it is mounting /home, so a unit of our own does that, and holds logins up only briefly.
if [ -d /run/systemd/system ]; then
  options=$options,noauto
  unit=/etc/systemd/system/muster-home.service
  wanted=$(
    cat <<'END'
# Written by Muster.
[Unit]
Description=Mount /home once its server answers
Wants=network-online.target
After=network-online.target
Before=remote-fs.target

[Service]
ExecStartPre=-/usr/bin/timeout 20 /bin/mount -o fg,retry=1 /home
ExecStart=/bin/sh -c 'until grep -q " /home nfs" /proc/mounts || mount -o fg,retry=1 /home; do sleep 5; done'
RemainAfterExit=yes

[Install]
WantedBy=remote-fs.target
END
  )
  if [ "$wanted" != "$(cat $unit 2>/dev/null)" ]; then
    printf '%s\n' "$wanted" >$unit
    echo $unit
  fi
  [ -L /etc/systemd/system/remote-fs.target.wants/muster-home.service ] || systemctl --quiet --no-reload enable muster-home
fi

entry="$1 /home nfs $options 0 0"
touch /etc/fstab
if ! grep -qxF "$entry" /etc/fstab; then
  cp -a /etc/fstab /etc/fstab.muster
  { awk '$1 ~ /^#/ || $1 !~ /:\/home$/ || $2 != "/home"' /etc/fstab && echo "$entry"; } >/etc/fstab.muster
  mv /etc/fstab.muster /etc/fstab
  echo /etc/fstab
fi
