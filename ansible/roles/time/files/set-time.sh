# Settings: time_sync, time_zone.
if is_true "$time_sync" || { [ "$time_sync" = auto ] && has_systemd; }; then
  if is_debian; then run_daemon chrony; else run_daemon chronyd; fi
fi

[ -n "$time_zone" ] || exit 0
file=/usr/share/zoneinfo/$time_zone
[ -f "$file" ] || fail "There is no time zone \"$time_zone\". Set time_zone to a name such as Europe/Zurich."
[ "$(readlink /etc/localtime)" != "$file" ] || exit 0
ln -sfn "$file" /etc/localtime
echo /etc/localtime
