# What every script of the roles may use. Each program that they start costs a new worker time, so these start few.
set -eu
PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin
umask 022
cd /
newline='
'

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}
output() { printf '@%s %s\n' "$1" "$2"; }
has() { command -v "$1" >/dev/null; }
has_systemd() { [ -d /run/systemd/system ]; }
is_debian() { [ -e /etc/debian_version ]; }
is_true() { case $1 in [Tt][Rr][Uu][Ee] | [Yy][Ee][Ss] | [Oo][Nn] | 1) ;; *) false ;; esac; }
# Usage: has_line LINES LINE
has_line() { case $newline$1$newline in *"$newline$2$newline"*) ;; *) false ;; esac; }
# Enterprise Linux 8 has only the second.
find_python() { command -v /usr/bin/python3 || command -v /usr/libexec/platform-python || command -v python3 || fail 'Python 3 is not installed.'; }

# Usage: holds FILE TEXT
holds() { [ -e "$1" ] && [ "$(cat "$1")" = "$2" ]; }

# Usage: put FILE TEXT [MODE]. Replaces the file in one step, and prints its name if it has changed.
put() {
  ! holds "$1" "$2" || return 0
  [ -d "${1%/*}" ] || mkdir -p "${1%/*}"
  # The copy has the file's owner, mode and SELinux label.
  [ ! -f "$1" ] || cp -aL "$1" "$1.muster"
  printf '%s\n' "$2" >"$1.muster"
  [ -z "${3-}" ] || chmod "$3" "$1.muster"
  mv "$1.muster" "$1"
  echo "$1"
}

# Usage: put_program FILE TEXT. The program can use these functions.
put_program() { put "$1" "#!/bin/bash$newline# Written by Muster.$newline$functions$newline$newline$2" 755; }

# Usage: put_unit NAME TEXT, whose last line is its WantedBy. A reload takes seconds, and systemd finds a new unit without one.
put_unit() {
  set -- "/etc/systemd/system/$1" "# Written by Muster.$newline$2" "/etc/systemd/system/${2##*WantedBy=}.wants" "$1"
  [ -d "$3" ] || mkdir "$3"
  [ -L "$3/$4" ] || ln -s "$1" "$3"
  ! holds "$1" "$2" || return 0
  if [ -e "$1" ]; then put "$1" "$2" && systemctl daemon-reload; else put "$1" "$2"; fi
}

# Usage: run_daemon NAME [FILE...]. Runs it now and at each boot, and restarts it if the files have changed since it read them.
run_daemon() {
  daemon=$1 stamp=/var/lib/muster/$1.sha256 sums= action=start
  shift
  if [ $# -gt 0 ]; then
    sums=$(sha256sum "$@")
    holds "$stamp" "$sums" || action=restart
  fi
  if has_systemd; then
    [ -L "/etc/systemd/system/multi-user.target.wants/$daemon.service" ] || systemctl --quiet enable "$daemon" >&2
    [ $action = restart ] || ! systemctl --quiet is-active "$daemon" || return 0
    systemctl $action "$daemon" >&2
  else
    set -- /etc/rc2.d/S??"$daemon"
    [ -L "$1" ] || for level in 2 3 4 5; do ln -s "../init.d/$daemon" "/etc/rc$level.d/S90$daemon"; done
    if service "$daemon" status >/dev/null 2>&1; then
      [ $action = restart ] || return 0
      # The `restart` of Slurm's scripts takes itself for the daemon, and waits ten seconds for that to end.
      service "$daemon" stop >/dev/null
    fi
    # The daemon must not inherit our pipes or a lock.
    service "$daemon" start >/run/muster-service.log 2>&1 9>&- || fail "$(cat /run/muster-service.log)"
  fi
  echo "$daemon"
  [ -n "$sums" ] || return 0
  [ -d /var/lib/muster ] || mkdir -p /var/lib/muster
  (umask 077 && printf '%s\n' "$sums" >"$stamp")
}

# Usage: run_service NAME DESCRIPTION COMMAND FILE. As run_daemon, for a program of Muster's own.
run_service() {
  if has_systemd; then
    definition=/etc/systemd/system/$1.service
    put_unit "$1.service" "[Unit]
Description=$2
After=network.target

[Service]
ExecStart=$3
Restart=always
RestartSec=2
LimitNOFILE=65536
TasksMax=infinity

[Install]
WantedBy=multi-user.target"
  else
    definition=/etc/init.d/$1
    put "$definition" "#!/bin/sh
### BEGIN INIT INFO
# Provides: $1
# Default-Start: 2 3 4 5
### END INIT INFO
daemon='start-stop-daemon --quiet --pidfile /run/$1.pid'
case \$1 in
start) \$daemon --start --oknodo --background --make-pidfile --startas ${3%% *} -- ${3#* } ;;
stop) \$daemon --stop --oknodo --retry 5 --remove-pidfile ;;
restart) \$0 stop && \$0 start ;;
status) \$daemon --status ;;
esac" 755
  fi
  run_daemon "$1" "$4" "$definition"
}

# Usage: remove_service NAME
remove_service() {
  [ -e "/var/lib/muster/$1.sha256" ] || return 0
  if has_systemd; then systemctl --quiet disable --now "$1"; else service "$1" stop; fi
  rm -f "/etc/systemd/system/$1.service" "/etc/init.d/$1" /etc/rc?.d/???"$1" "/var/lib/muster/$1.sha256"
  echo "$1"
}

# Usage: is_mounted FOLDER. It does not touch the folder, whose server may be gone.
is_mounted() { grep -qF " $1 " /proc/mounts; }

# Prints the NVMe disks whose model is among scratch_models. Sysfs pads a model with spaces, which `read` drops.
local_disks() {
  for disk in /sys/block/nvme*; do
    # With multipath, sysfs also lists each path to a disk, as in nvme0c0n1. Those have no device file.
    case ${disk##*/} in *c*) continue ;; esac
    if { read -r model <"$disk/device/model"; } 2>/dev/null && [ -n "$model" ] && has_line "$scratch_models" "$model"; then
      echo "/dev/${disk##*/}"
    fi
  done
}

# Has a slurmd that runs read its files again. Its jobs go on.
reload_slurmd() {
  if has_systemd; then
    ! systemctl --quiet is-active slurmd || systemctl reload slurmd
  elif { read -r pid </run/slurmd.pid && read -r name <"/proc/$pid/comm"; } 2>/dev/null && [ "$name" = slurmd ]; then
    kill -HUP "$pid"
  fi
}
