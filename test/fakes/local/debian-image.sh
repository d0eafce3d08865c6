#!/usr/bin/env bash
# Builds a Debian cloud image from this machine's apt sources, with no loop device and no mount. It needs root.
# Usage: debian-image.sh FOLDER RELEASE PACKAGE... The image is FOLDER/bin/disk.qcow2.
set -euo pipefail
mkdir -p "$1/bin"
out=$1/bin/disk.qcow2 work=$1/work release=$2
shift 2
trap 'rm -rf --one-file-system "$work"' EXIT
mkdir "$work"
root=$work/root disk=$work/disk.raw
packages=(linux-image-cloud-amd64 systemd-sysv udev dbus libpam-systemd cloud-init cloud-guest-utils openssh-server
  sudo python3 python3-apt e2fsprogs iproute2 procps tzdata "$@")

sources=/etc/apt/sources.list.d/debian.sources
[ -e $sources ] || sources=/etc/apt/sources.list
sed "s/bookworm/$release/g" $sources >"$work/${sources##*/}"
mmdebstrap --quiet --mode=root --variant=minbase --skip=chroot/mount --dpkgopt=force-unsafe-io \
  --include="${packages[*]}" "$release" "$root" "$work/${sources##*/}"

# What each node must make for itself, and what belongs to this machine.
rm -f "$root"/etc/ssh/ssh_host_* "$root"/etc/munge/munge.key "$root"/etc/{hostname,resolv.conf}
: >"$root/etc/machine-id"
echo '127.0.0.1 localhost' >"$root/etc/hosts"
echo 'LABEL=root / ext4 defaults 0 1' >"$root/etc/fstab"
systemctl --root="$root" --quiet enable systemd-networkd

# The rest spares work that is slow under emulation.
cat >"$root/etc/cloud/cloud.cfg.d/90-test.cfg" <<'END'
datasource_list: [NoCloud]
ssh_genkeytypes: [ed25519]
cloud_config_modules: [runcmd]
cloud_final_modules: [scripts-user, keys-to-console, final-message]
END
systemctl --root="$root" --quiet mask apt-daily.timer apt-daily-upgrade.timer e2scrub_reap.service getty-static.service
echo 'KexAlgorithms curve25519-sha256' >"$root/etc/ssh/sshd_config.d/cheap-keys.conf"
if [ "$release" = bookworm ]; then
  cp "$(dirname "$0")/../hosts/zip_bytecode.py" "$root/usr/lib/python3/dist-packages/"
  echo 'import zip_bytecode' >"$root/usr/lib/python3/dist-packages/zip_bytecode.pth"
  echo 'd /run/zip-bytecode 1777' >"$root/etc/tmpfiles.d/zip-bytecode.conf"
fi

# SYSLINUX installs into a FAT partition of a plain file, which GRUB cannot.
truncate -s 3G "$disk"
printf '2048,128MiB,c,*\n264192,,83\n' | sfdisk --quiet "$disk"
mkfs.vfat -F 16 -s 8 --offset 2048 "$disk" $((128 * 1024)) >/dev/null 2> >(grep -v 'block count' >&2)
# With addresses that do not change, QEMU need not translate each program again whenever it starts.
echo 'DEFAULT linux
LABEL linux
LINUX vmlinuz
INITRD initrd
APPEND root=LABEL=root console=ttyS0 quiet net.ifnames=0 mitigations=off norandmaps cryptomgr.notests' >"$work/syslinux.cfg"
mcopy -i "$disk@@1M" "$root"/boot/vmlinuz-* ::vmlinuz
mcopy -i "$disk@@1M" "$root"/boot/initrd.img-* ::initrd
mcopy -i "$disk@@1M" "$work/syslinux.cfg" ::
syslinux --install --offset $((2048 * 512)) "$disk"
dd if=/usr/lib/syslinux/mbr/mbr.bin of="$disk" conv=notrunc status=none
mke2fs -q -F -t ext4 -L root -d "$root" -E offset=$((264192 * 512)) "$disk" 2900M
qemu-img convert -O qcow2 "$disk" "$out"
