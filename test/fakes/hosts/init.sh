#!/bin/bash
# Process 1 of a test host. Usage, in fresh namespaces: init.sh ROOT CACHE
set -eu
cd "$1"

mount -t proc none proc
# Only the network's settings belong to the host. The rest are the machine's.
mount --bind proc/sys/net proc/sys/net
mount --rbind proc/sys proc/sys
mount -o remount,bind,ro proc/sys
mount -t sysfs -o ro none sys
mount -t tmpfs -o mode=755 none run
mount -t tmpfs none tmp
mount -t tmpfs -o mode=755 none dev
mkdir -m 1777 dev/shm run/lock
mkdir dev/pts dev/net
for device in null zero full random urandom tty net/tun; do
  if [ -e /dev/$device ]; then cp -a /dev/$device dev/$device; fi
done
mount -t devpts -o newinstance,ptmxmode=666,mode=620,gid=5 none dev/pts
ln -s pts/ptmx dev/ptmx
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin
ln -s fd/1 dev/stdout
ln -s fd/2 dev/stderr
# All hosts share what zip_bytecode.py keeps. On the machine, only root can reach it.
install -d -m 700 "$2"
install -d -m 1777 "$2/zip-bytecode" run/zip-bytecode
mount --bind "$2/zip-bytecode" run/zip-bytecode
pivot_root . mnt
umount -l /mnt
ip link set lo up

echo ready
# A shell reaps orphans while it waits.
exec bash -c 'sleep infinity & wait'
