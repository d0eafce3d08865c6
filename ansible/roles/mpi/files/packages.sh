# A recipe for packages/install.sh. Open MPI's packages bring libfabric and UCX with them.
# Settings: is_baking.
if is_due mpi; then
  ! needs mpi ||
    want 'openmpi-bin libopenmpi-dev gcc g++ gfortran make lmod rdma-core ibverbs-providers ibverbs-utils' \
      'openmpi openmpi-devel gcc gcc-c++ gcc-gfortran make environment-modules rdma-core libibverbs-utils'
  # Ubuntu's cloud images may lack the package that holds the drivers of EFA and InfiniBand. A builder has neither adapter.
  if grep -qs '^ID=ubuntu' /etc/os-release; then
    if is_true "$is_baking" || grep -qsE '^0x(efa.|0207..)$' /sys/bus/pci/devices/*/device /sys/bus/pci/devices/*/class; then
      extras="$extras rdma_drivers"
    fi
  fi
fi

has_rdma_drivers() { { modinfo ib_uverbs efa mlx5_ib || dpkg-query --status "linux-modules-extra-$(uname -r)"; } >/dev/null 2>&1; }

# Not every kernel has this package. configure.sh fails on a node that needs a driver and lacks it.
install_rdma_drivers() { with_apt "linux-modules-extra-$(uname -r)" || true; }
