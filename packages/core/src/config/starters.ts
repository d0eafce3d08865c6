import type { ProviderDefinition, Starter } from '../cloud/definition.ts';

/** What `muster init` writes for. */
export interface StarterOptions {
  scheduler: string | undefined;
  /** Workers that follow the scheduler's queue: plain ones from a prebuilt image, or those for GPU and parallel work. */
  autoscales?: 'compute' | 'gpu' | undefined;
  provider: Pick<ProviderDefinition, 'name' | 'features'> & { starter: Starter };
  /** The name of a file in `~/.ssh`. */
  key: string;
}

const groups = new Map<string | undefined, { login: string; compute: string; graphical: string }>([
  ['slurm', { login: 'slurm_master', compute: 'slurm_worker', graphical: 'desktop, slurm_submit' }],
  ['kubernetes', { login: 'kubernetes_master', compute: 'kubernetes_worker', graphical: 'desktop' }],
]);

const sharedData = [
  'filesystems:',
  '  data: { mount: /data } # made by Muster and mounted on every node. `muster destroy` keeps its data',
];

const gpuPools = {
  gpu: [
    'count: 0 # nodes start when jobs wait',
    'max: 4 # the most that run at once',
    'size: { gpu: any, cpus: 4 } # the cheapest that fit. `muster sizes --gpu any` lists them all',
    'disk: 100 # in GB, for the driver and containers',
    'spot: prefer # on-demand if there is no spot machine',
    'zones: any',
    'autoscale: { idle: 10m } # a node is removed once it has had no work for that long',
    'groups: [slurm_worker, gpu, containers, mpi]',
  ],
  parallel: [
    'count: 0',
    'max: 4',
    'size: { cpus: 32 }',
    'fabric: true # the fast network, with all of its nodes close together',
    'autoscale: { idle: 10m }',
    'groups: [slurm_worker, containers, mpi]',
  ],
};

export function starter(options: StarterOptions): string {
  const { provider, key } = options;
  const { settings, image, user } = provider.starter;
  const { hostOnly } = provider.features;
  const clouds = ['clouds:', '  main:', ...[`provider: ${provider.name}`, ...settings].map((line) => `    ${line}`)];
  const lab = [
    'cloud: main',
    `image: ${image} # or another that the cloud has`,
    'login:',
    `  user: ${user}`,
    `  key: ~/.ssh/${key} # the private key, with its .pub beside it`,
    ...(hostOnly ? ['ssh_timeout: 60s # an emulated node is slow to answer'] : []),
    'network:',
    '  cidr: 10.0.0.0/16',
    '  subnet: 10.0.0.0/20',
    ...(hostOnly ? [] : ['  ssh_from: [] # the ranges that may reach SSH, such as [203.0.113.0/24]']),
    ...(options.autoscales === 'gpu' ? sharedData : []),
    'pools:',
    ...Object.entries(poolsOf(options)).flatMap(([name, lines]) => [
      `  ${name}:`,
      ...lines.map((line) => `    ${line}`),
    ]),
  ];
  return [...clouds, '', 'templates:', '  lab:', ...lab.map((line) => `    ${line}`), ''].join('\n');
}

function poolsOf({ scheduler, autoscales, provider }: StarterOptions): Record<string, string[]> {
  const own = groups.get(scheduler);
  const size = `size: ${provider.starter.size ?? (own ? 'medium' : 'small')}`;
  const login = [`${size} # small, medium, large, xlarge, or the cloud's own type`, 'public_ip: true'];
  const compute = autoscales
    ? [
        'count: 0 # nodes start when jobs wait',
        `max: ${provider.features.hostOnly ? 2 : 10} # the most that run at once`,
        size,
        'autoscale: { idle: 10m } # a node is removed once it has had no work for that long',
        'prebuild: true # `muster up` builds an image with Slurm installed, so that nodes are ready sooner',
      ]
    : ['count: 2', 'max: 100 # the most that `muster scale` allows', size];
  if (!own) return { login: ['count: 1', ...login], compute };

  // One computer has little memory, so there the login node serves /home too.
  const isCompact = provider.features.hostOnly === true;
  const hasGpus = autoscales === 'gpu';
  const single = ['count: 1', 'max: 1'];
  const volumes = (...lines: string[]): string[] =>
    lines.length > 0
      ? ['volumes: # these outlive their node, and `muster destroy`', ...lines.map((line) => `  ${line}`)]
      : [];
  const home = `home: { size: ${isCompact ? 5 : 100}, mount: /home } # in GB`;
  const state = "slurm: { size: 1, mount: /var/spool/slurmctld } # Slurm's queue and the munge key";
  return {
    login: [
      ...single,
      ...login,
      `groups: [${[own.login, ...(isCompact ? ['nfs_server'] : []), ...(hasGpus ? ['containers', 'mpi'] : [])].join(', ')}]`,
      ...volumes(...(isCompact ? [home] : []), ...(scheduler === 'slurm' ? [state] : [])),
    ],
    ...(hasGpus
      ? gpuPools
      : { compute: [...compute, `groups: [${own.compute}] # such nodes are drained before they are removed`] }),
    ...(!isCompact && {
      storage: [...single, 'size: small', 'groups: [nfs_server] # serves /home to the others', ...volumes(home)],
    }),
    graphical: [
      'count: 0 # `muster scale lab graphical=1` adds a desktop',
      'size: medium',
      `groups: [${own.graphical}]`,
    ],
  };
}
