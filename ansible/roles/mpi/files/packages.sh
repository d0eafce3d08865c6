# A recipe for packages/install.sh. Open MPI's packages bring libfabric and UCX with them.
if is_due mpi; then
  ! needs mpi ||
    want 'openmpi-bin libopenmpi-dev gcc g++ gfortran make lmod rdma-core ibverbs-providers ibverbs-utils' \
      'openmpi openmpi-devel gcc gcc-c++ gcc-gfortran make environment-modules rdma-core libibverbs-utils'
  # Ubuntu's cloud images may lack the package that holds the drivers of EFA and InfiniBand.
  if grep -qs '^ID=ubuntu' /etc/os-release && grep -qsE '^0x(efa.|0207..)$' /sys/bus/pci/devices/*/device /sys/bus/pci/devices/*/class; then
    modinfo ib_uverbs efa mlx5_ib >/dev/null 2>&1 || want "linux-modules-extra-$(uname -r)" ''
  fi
fi
