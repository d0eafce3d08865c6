# Loads NVIDIA's driver, now and at each boot, and fails unless it serves every GPU. Settings: find_gpus.
eval "$find_gpus"
[ "$gpus" -gt 0 ] || exit 0

put /etc/modprobe.d/muster-nouveau.conf "# Written by Muster.${newline}blacklist nouveau"
# An initramfs may load nouveau all the same. The device files appear only once something has used the driver, and
# neither slurmd nor a program in a container can make them.
put_program /etc/muster/load-nvidia 'if [ -d /sys/module/nouveau ]; then
  for console in /sys/class/vtconsole/*; do
    ! grep -qs "frame buffer" "$console/name" || echo 0 >"$console/bind"
  done
  modprobe -r nouveau || fail "The driver nouveau holds the GPU. Reboot the node, and run \`muster setup\`."
fi
[ -d /sys/module/nvidia ] || modprobe nvidia
[ -d /sys/module/nvidia_uvm ] || modprobe nvidia-uvm
nvidia-smi -L
while read -r major name; do
  [ "$name" != nvidia-uvm ] || [ -e /dev/nvidia-uvm ] || mknod -m 666 /dev/nvidia-uvm c "$major" 0
done </proc/devices'

if ! said=$(/etc/muster/load-nvidia 2>&1); then
  case $said in
  *'Key was rejected'* | *'Required key not available'*)
    advice="Secure Boot refuses its unsigned module. Use ubuntu-24.04, whose modules are signed, or an image without Secure Boot." ;;
  *) advice="See \`dmesg\` there. Another gpu_driver_branch or gpu_kernel_modules may suit this GPU. A part of a GPU needs an image with its cloud's GRID driver." ;;
  esac
  fail "This node has an NVIDIA GPU, but the driver does not work.$newline$(printf '%s\n' "$said" | tail -n 2)$newline$advice"
fi
served=$(printf '%s\n' "$said" | grep -c '^GPU ') || true
[ "$served" -ge "$gpus" ] || fail "NVIDIA's driver serves $served of this node's $gpus GPUs. See \`dmesg\` there, or rebuild the node."

! has_systemd || put_unit muster-gpu.service "[Unit]
Description=NVIDIA's driver and its device files
Before=slurmd.service k3s.service nvidia-fabricmanager.service

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/etc/muster/load-nvidia

[Install]
WantedBy=multi-user.target"

# nvidia-smi lists GPUs behind an NVSwitch, but CUDA cannot use them until this runs.
if $has_nvswitch; then
  has nv-fabricmanager ||
    fail "This node's GPUs need NVIDIA's Fabric Manager, which the image's driver came without. Use a plain ubuntu-24.04, or an image that has both."
  run_daemon nvidia-fabricmanager
fi
