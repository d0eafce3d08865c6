# It first tries the export elsewhere, so that it cannot lock the login user out. Settings: home_server, home_mount_options.
source=$home_server:/home options=$home_mount_options,fg,retry=1
if findmnt --noheadings --types nfs,nfs4 --output SOURCE --mountpoint /home | grep -qxF "$source"; then
  timeout 60 ls /home >/dev/null 2>&1 && exit 0
  # Handles go stale when the server is replaced.
  umount --lazy /home
fi

login=${SUDO_USER:-root}
home=$(getent passwd "$login" | cut -d: -f6)
keys=$home/.ssh/authorized_keys
# local-home.sh leaves this link.
[ ! -L "$home/shared" ] || [ "${home#/home/}" != "$home" ] || home=$(readlink "$home/shared")
trial=$(mktemp -d /run/muster-home.XXXXXX)
trap 'umount "$trial" 2>/dev/null || true; rmdir "$trial"' EXIT
mount -t nfs -o "$options" "$source" "$trial"
if [ "${home#/home/}" != "$home" ] && [ -s "$keys" ]; then
  shared=$trial/${home#/home/}/.ssh/authorized_keys
  if [ "$(stat -c %u "$shared")" != "$(id -u "$login")" ] || ! grep -oE 'AAAA[A-Za-z0-9+/=]+' "$keys" | grep -qFf - "$shared"; then
    fail "$source would lock $login out: its keys or its uid differ there. Use like images, or set home_shared to false."
  fi
fi
mount -t nfs -o "$options" "$source" /home
echo /home
