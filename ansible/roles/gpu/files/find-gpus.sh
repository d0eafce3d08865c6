# Sets gpus, has_old_gpu and has_nvswitch from the PCI bus, which needs no driver. The role's other scripts evaluate it.
gpus=0 has_old_gpu=false has_nvswitch=false
for device in /sys/bus/pci/devices/*; do
  { read -r vendor <"$device/vendor" && read -r model <"$device/device" && read -r class <"$device/class"; } 2>/dev/null || continue
  case $vendor:$class in
  0x10de:0x030[02]*)
    gpus=$((gpus + 1))
    # Turing's ids begin here.
    [ $((model)) -ge $((0x1e00)) ] || has_old_gpu=true
    ;;
  0x10de:0x0680*) has_nvswitch=true ;;
  esac
done
