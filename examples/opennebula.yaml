# A login node and four compute nodes on OpenNebula. Change the provider to demo to rehearse it for free.
clouds:
  campus:
    provider: opennebula
    endpoint: https://one.example.org:2633/RPC2 # or set ONE_XMLRPC
    public_network: internet # where public_ip takes its addresses from

templates:
  lab:
    cloud: campus
    login:
      user: ubuntu
      key: ~/.ssh/id_ed25519
    network:
      existing: [campus, storage] # one interface in each, in this order
      ssh_from: [203.0.113.0/24]
    pools:
      login:
        count: 1
        template: worker # a VM template, which gives the size and the disks
        public_ip: true
        groups: [common] # gives the cluster a setup, which enforces ssh_from with a firewall on each node
      compute:
        count: 4
        image: ubuntu-24.04 # an image's name or id
        size: [8x16384, large] # virtual CPUs x megabytes; the second is tried when no host has room
        disk: 40
        tags: { project: genomes }
