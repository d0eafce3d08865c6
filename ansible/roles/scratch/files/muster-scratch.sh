# Local disks keep their data through a reboot, and come back blank from a power-off.
label=muster-scratch
scratch_models=$(cat /etc/muster/scratch-models)
! is_mounted /scratch || exit 0
! grep -Eqs '^[^#[:space:]]+[[:space:]]+/scratch(/|[[:space:]])' /etc/fstab || exit 0
[ -z "$(ls -A /scratch 2>/dev/null)" ] || exit 0

probe() { blkid -p -o value -s "$1" "$2" || true; }
# A disk that cannot be read shows no signature either.
is_blank() {
  head -c 4096 "$1" >/dev/null && [ -z "$(wipefs --no-act --noheadings "$1")" ] && [ "$(lsblk -nro NAME "$1" | wc -l)" = 1 ]
}

device= blank=() members=()
for disk in $(local_disks); do
  # An array's label begins with the name of the host that made it.
  case $(probe TYPE "$disk"):$(probe LABEL "$disk") in
  ext4:$label) device=$disk ;;
  linux_raid_member:*:$label) members+=("$disk") ;;
  *) ! is_blank "$disk" || blank+=("$disk") ;;
  esac
done

if [ ${#members[@]} -gt 0 ]; then
  udevadm settle || true
  device=$(lsblk -nrpo NAME "${members[0]}" | sed -n 2p)
  [ -n "$device" ] || { device=/dev/md/$label && mdadm --quiet --assemble $device "${members[@]}"; }
elif [ -z "$device" ] && [ ${#blank[@]} -gt 1 ]; then
  device=/dev/md/$label
  mdadm --quiet --create $device --run --level=0 --homehost=any --name=$label --raid-devices=${#blank[@]} "${blank[@]}"
  udevadm settle || true
elif [ -z "$device" ]; then
  device=${blank[0]-}
fi
[ -n "$device" ] || exit 0

# The disks come trimmed, and to trim them again can take minutes.
[ -n "$(probe TYPE "$device")" ] || mkfs.ext4 -q -m 0 -E nodiscard -L $label "$device" </dev/null
mkdir -p /scratch
mount -t ext4 -o noatime,nosuid,nodev "$device" /scratch
chmod 1777 /scratch
echo /scratch
