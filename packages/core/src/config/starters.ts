const plainPools = `      login:
        count: 1
        size: small # small, medium, large, xlarge, or the cloud's own type
        public_ip: true
      compute:
        count: 2
        max: 100 # the most that \`muster scale\` allows
        size: small
`;

function schedulerPools(groups: { login: string; compute: string; graphical: string }): string {
  return `      login:
        count: 1
        max: 1
        size: medium # small, medium, large, xlarge, or the cloud's own type
        public_ip: true
        groups: [${groups.login}]
      compute:
        count: 2
        max: 100 # the most that \`muster scale\` allows
        size: medium
        groups: [${groups.compute}] # such nodes are drained before they are removed
      storage:
        count: 1
        max: 1
        size: small
        disk: 100 # in GB
        groups: [nfs_server] # serves /home to the others
      graphical:
        count: 0 # \`muster scale lab graphical=1\` adds a desktop
        size: medium
        groups: [${groups.graphical}]
`;
}

const pools = new Map<string | undefined, string>([
  ['slurm', schedulerPools({ login: 'slurm_master', compute: 'slurm_worker', graphical: 'desktop, slurm_submit' })],
  ['kubernetes', schedulerPools({ login: 'kubernetes_master', compute: 'kubernetes_worker', graphical: 'desktop' })],
]);

/** What `muster init` writes. `key` is the name of a file in `~/.ssh`. */
export function starter(scheduler: string | undefined, key: string): string {
  return `clouds:
  main:
    provider: demo # simulated and free; change it to aws for real machines
    region: eu-west-1

templates:
  lab:
    cloud: main
    image: ubuntu-24.04 # or the cloud's own id
    login:
      user: ubuntu
      key: ~/.ssh/${key} # the private key, with its .pub beside it
    network:
      cidr: 10.0.0.0/16
      subnet: 10.0.0.0/20
      ssh_from: [] # the ranges that may reach SSH, such as [203.0.113.0/24]
    pools:
${pools.get(scheduler) ?? plainPools}`;
}
