# A login node and four compute nodes on cloudscale.ch. Set CLOUDSCALE_API_TOKEN, or change the provider to demo.
clouds:
  lupfig:
    provider: cloudscale
    zone: lpg1

templates:
  lab:
    cloud: lupfig
    image: ubuntu-24.04 # a slug, or custom:SLUG
    login:
      user: ubuntu # the image's own user
      key: ~/.ssh/id_ed25519
    pools:
      login:
        count: 1
        size: small # the smallest flavor that fits
        public_ip: true # every port is open: there are no security groups
        volumes:
          data: { size: 100, type: bulk } # in hundreds of GB. It outlives the node
      compute:
        count: 4
        size: [flex-8-4, plus-8-4] # the second is tried when the first runs out
        disk: 50
        public_ip: true # without it, a node has no way out to the internet
        ipv6: false
        anti_affinity: true # each on a host of its own; for up to 4 nodes
