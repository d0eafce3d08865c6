#!/bin/sh
# The least that makes a machine with Slurm's packages take a job. Usage, on the machine as root: bare NAME HOSTS [SERVER] <FILES
# FILES is an archive of the controller's munge key and Slurm settings. With SERVER, it mounts that node's /home.
set -e
hostname "$1"
echo "$2" >/etc/hosts
tar -xC /
[ -z "${3-}" ] || mount -t nfs -o vers=4 "$3:/home" /home
if [ -d /run/systemd/system ]; then
  : >/etc/slurm/gres.conf
  systemctl restart munge slurmd
else
  service munge start
  service slurmd start
fi >/dev/null
