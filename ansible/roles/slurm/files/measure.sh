# Gives a worker's hardware, as slurm.conf writes it. Settings: slurm_memory_percent, slurm_gpu_devices.
# NVIDIA's device files appear only once something has used the driver.
! has nvidia-smi || nvidia-smi -L >/dev/null 2>&1 || true
said=$(slurmd -C)
hardware= memory=
for word in ${said%%"$newline"*}; do
  case $word in
  CPUs=* | Boards=* | SocketsPerBoard=* | CoresPerSocket=* | ThreadsPerCore=*) hardware="$hardware$word " ;;
  RealMemory=*) memory=${word#*=} ;;
  esac
done
[ -n "$hardware" ] && [ -n "$memory" ] || fail "slurmd -C gave no CPUs or no memory: $said"
case ${slurm_memory_percent%.*} in '' | 0* | *[!0-9]*) fail "slurm_memory_percent is \"$slurm_memory_percent\". Set it to a number such as 95." ;; esac
# Slurm drains a node with less than it was said to have, as after a new kernel.
hardware="${hardware}RealMemory=$((memory * ${slurm_memory_percent%.*} / 100))"

gpus=0 devices=
for device in $slurm_gpu_devices; do
  [ ! -c "$device" ] || gpus=$((gpus + 1)) devices="$devices${newline}Name=gpu File=$device"
done
[ $gpus = 0 ] || hardware="$hardware Gres=gpu:$gpus"

# slurmd takes its name from the host only as it starts, and a change in this file restarts it.
read -r host </proc/sys/kernel/hostname
put /etc/slurm/hardware.conf "# Written by Muster, for $host.${newline}NodeName=DEFAULT $hardware"
put /etc/slurm/gres.conf "# Written by Muster.$devices"
output hardware "$hardware"
output memory "$memory"
