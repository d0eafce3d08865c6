# Usage: mount-volume NAME FOLDER FILESYSTEM ro|rw SECONDS PATH... It prints what it has changed.
set -eu
cd /
PATH=$PATH:/usr/sbin:/sbin
name=$1 folder=$2 filesystem=$3 mode=$4 patience=$5
shift 5
fail() {
  echo "$name: $*" >&2
  exit 1
}

[ $# -gt 0 ] || fail 'The cloud does not say which disk this is. Mount it by hand, and remove the mount key from the pool.'
device=
while :; do
  for path; do
    if [ -z "$device" ] && [ -b "$path" ]; then device=$(readlink -f "$path"); fi
  done
  [ -z "$device" ] || break
  [ "$patience" -gt 0 ] || fail "No disk has appeared at $*."
  patience=$((patience - 1))
  sleep 1
done
probe() { blkid -p -o value -s "$1" "$device" || true; }

# A disk that cannot be read shows no signature either.
head -c 4096 "$device" >/dev/null || fail "$device cannot be read."
signatures=$(wipefs --no-act --noheadings --output TYPE "$device")
if [ -z "$signatures" ] && ! blkid -p "$device" >/dev/null && [ "$(lsblk -nro NAME "$device" | wc -l)" = 1 ]; then
  [ "$mode" = rw ] || fail 'It is blank and read-only. Make it writable, so that it can be formatted.'
  "mkfs.$filesystem" -q "$device" </dev/null >&2
  echo formatted
fi
[ "$(probe USAGE)" = filesystem ] ||
  fail "It is not blank ($(echo $signatures)) and holds no file system of its own, so it was left alone. Mount it by hand, and remove the mount key from the pool."
type=$(probe TYPE) uuid=$(probe UUID)
[ -n "$uuid" ] || fail "Its $type file system has no UUID to mount it by."

if ! findmnt -n --source "$device" --mountpoint "$folder" >/dev/null; then
  other=$(findmnt -nro TARGET | awk -v folder="$folder/" 'index($0 "/", folder) == 1 { print; exit }')
  [ -z "$other" ] || fail "It would hide what is mounted on $other. Unmount that, or choose another folder."
  mkdir -p "$folder"
  trial=$(mktemp -d /run/muster-volume.XXXXXX)
  trap 'umount "$trial" 2>/dev/null || true; rmdir "$trial"' EXIT
  mount -t "$type" -o "$mode" "$device" "$trial"
  # An empty volume takes over what it would hide, such as the login user's keys. The marker outlasts a copy that is cut short.
  marker=$trial/.muster-filling
  if [ "$mode" = rw ] && { [ -e "$marker" ] || [ -z "$(ls -A "$trial" | grep -vxF lost+found)" ]; }; then
    touch "$marker"
    cp -ax "$folder/." "$trial"
    rm "$marker"
  fi
  login=${SUDO_USER:-root}
  keys=$(getent passwd "$login" | cut -d: -f6)/.ssh/authorized_keys
  if [ "${keys#"$folder"/}" != "$keys" ] && [ -s "$keys" ]; then
    kept=$trial/${keys#"$folder"/}
    [ "$(stat -c %u "$kept")" = "$(id -u "$login")" ] && grep -oE 'AAAA[A-Za-z0-9+/=]+' "$keys" | grep -qFf - "$kept" ||
      fail "On $folder it would lock $login out: its keys or its uid differ there. Mount it elsewhere, and fix that."
  fi
  umount "$trial"
  mount -t "$type" -o "$mode" "$device" "$folder"
  echo mounted
fi

options=defaults
[ "$mode" = rw ] || options=ro
entry="UUID=$uuid $folder $type $options,nofail 0 0"
touch /etc/fstab
if ! grep -qxF "$entry" /etc/fstab; then
  cp -p /etc/fstab /etc/fstab.muster
  { awk -v folder="$folder" '$1 ~ /^#/ || $2 != folder' /etc/fstab && echo "$entry"; } >/etc/fstab.muster
  mv /etc/fstab.muster /etc/fstab
  echo listed
fi

[ "$mode" = rw ] || exit 0
# A SCSI disk keeps its old size until it is asked again.
rescan=/sys/class/block/${device##*/}/device/rescan
if [ -w "$rescan" ]; then echo 1 >"$rescan"; fi
before=$(stat -fc %b "$folder")
case $type in
ext3 | ext4) said=$(resize2fs "$device" 2>&1) || fail "Its file system could not be grown. $said" ;;
xfs) said=$(xfs_growfs "$folder" 2>&1) || fail "Its file system could not be grown. $said" ;;
esac
[ "$(stat -fc %b "$folder")" = "$before" ] || echo grown
