# Three QEMU machines on this computer, with no account. `muster init slurm --provider local` writes one that runs Slurm.
clouds:
  laptop:
    provider: local

templates:
  lab:
    cloud: laptop
    image: debian-13 # fetched once; or debian-12, ubuntu-24.04, rocky-9, or one of your own
    login:
      user: debian
      key: ~/.ssh/id_ed25519
    pools:
      login:
        count: 1
        size: 1cpu-1gb
        public_ip: true # its SSH is reached from this computer alone
      compute:
        count: 2
        size: 2cpu-2gb
