# Tells Open MPI which network to use. Settings: private_ip, has_fabric.
adapter=
if is_true "$has_fabric"; then
  for device in /sys/bus/pci/devices/*; do
    { read -r vendor <"$device/vendor" && read -r model <"$device/device" && read -r class <"$device/class"; } 2>/dev/null || continue
    case $vendor:$model:$class in
    0x1d0f:0xefa?:*) adapter=EFA driver=efa ;;
    # By its class, since Azure's Ethernet is Mellanox's too.
    0x15b3:*:0x0207*) adapter=InfiniBand driver=mlx5_ib ;;
    esac
  done
fi

settings=
# Open MPI would try every interface, and hang on a container's bridge or a public address that the firewall closes.
interface=$(ip -o -4 address show | awk -v own="$private_ip/" 'index($4, own) == 1 { print $2; exit }')
[ -z "$interface" ] || settings="${newline}btl_tcp_if_include = $interface${newline}oob_tcp_if_include = $interface"

if [ -n "$adapter" ]; then
  said=$(modprobe -a "$driver" ib_uverbs 2>&1) || true
  # Without its device, Open MPI would quietly use TCP.
  for pause in 1 2 2 5 none; do
    set -- /sys/class/infiniband_verbs/uverbs*
    [ ! -e "$1" ] || break
    [ $pause != none ] && [ -z "$said" ] ||
      fail "This node has $adapter, but the driver $driver of kernel $(uname -r) gave no device for it. Use an image such as ubuntu-24.04, or remove \`fabric\`.$newline$said"
    sleep $pause
  done
  put /etc/modules-load.d/muster-fabric.conf "# Written by Muster.$newline$driver${newline}ib_uverbs"
  put /etc/security/limits.d/muster-fabric.conf "# Written by Muster. RDMA locks memory.$newline* - memlock unlimited"
  # Debian and Ubuntu turn libfabric and UCX off, further up in the file.
  case $adapter in
  EFA) settings="$settings${newline}pml = cm${newline}mtl = ofi${newline}mtl_ofi_provider_include = efa" ;;
  InfiniBand) settings="$settings${newline}pml = ucx${newline}osc = ^pt2pt" ;;
  esac
fi

if is_debian; then file=/etc/openmpi/openmpi-mca-params.conf; else file=/etc/openmpi-$(uname -m)/openmpi-mca-params.conf; fi
[ -e "$file" ] || fail "$file is missing, so Open MPI is not installed as its packages install it. Install them again."
first='# Written by Muster, as far as the line that says so. Later lines replace these.' last="# The end of Muster's lines."
text=$(cat "$file")
case $text in
*"$first"*"$last"*) put "$file" "${text%%"$first"*}$first$settings$newline$last${text#*"$last"}" ;;
*) put "$file" "$text$newline$first$settings$newline$last" ;;
esac
