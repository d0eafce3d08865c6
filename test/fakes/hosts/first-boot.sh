#!/bin/bash
# Turns a copy of this machine's files into a fresh cloud image. Usage, in the host: first-boot.sh NAME USER KEY PYTHON
set -eu
rm -f /etc/hostname /etc/hosts /etc/resolv.conf
echo "$1" >/etc/hostname
printf '127.0.0.1 localhost\n127.0.1.1 %s\n' "$1" >/etc/hosts
touch /etc/resolv.conf

# With no systemctl, Ansible starts services by their init scripts.
rm -f /bin/systemctl /usr/bin/systemctl /sbin/init /etc/rc?.d/[SK]*
ln -s ../init.d/ssh /etc/rc2.d/S01ssh

id "$2" >/dev/null 2>&1 || useradd --create-home --shell /bin/bash --password '*' "$2"
echo "$2 ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/90-cloud-init-users
home=$(getent passwd "$2" | cut -d: -f6)
install -d -m 700 -o "$2" -g "$2" "$home/.ssh"
echo "$3" | install -m 600 -o "$2" -g "$2" /dev/stdin "$home/.ssh/authorized_keys"

# The usual key exchange is proof against quantum computers, and most of what a connection costs.
echo 'KexAlgorithms curve25519-sha256' >/etc/ssh/sshd_config.d/cheap-keys.conf

# PYTHON is the text of zip_bytecode.py.
echo "$4" >/usr/lib/python3/dist-packages/zip_bytecode.py
echo 'import zip_bytecode' >/usr/lib/python3/dist-packages/zip_bytecode.pth

# Each real machine would have made its own when the package was installed.
if [ -e /etc/munge/munge.key ]; then head -c 128 /dev/urandom >/etc/munge/munge.key; fi
