import type { Pool, Template } from './template.ts';

/** What one node keeps for the whole cluster, and in which folder. */
export interface SharedData {
  name: string;
  path: string;
}

const home: SharedData = { name: '/home', path: '/home' };

/** The last three are groups of ElastiCluster's own playbooks. */
const schedulerStates = new Map<string, SharedData>([
  ['slurm_master', { name: "Slurm's state", path: '/var/spool/slurmctld' }],
  ['kubernetes_master', { name: "Kubernetes' state", path: '/var/lib/rancher/k3s/server' }],
  ['gridengine_master', { name: "Grid Engine's state", path: '/var/spool/gridengine' }],
  ['pbspro_master', { name: "PBS's state", path: '/var/spool/pbs' }],
  ['torque_master', { name: "TORQUE's state", path: '/var/spool/torque' }],
]);

/** It goes by groups alone, since a node may have been set up without Muster. */
export function sharedDataOf({ pools }: Template, pool: string): SharedData[] {
  const groups = pools.find(({ name }) => name === pool)?.groups ?? [];
  const hasFileServer = pools.some((other) => other.groups.includes('nfs_server'));
  const runsBatchJobs = groups.some((group) => schedulerStates.has(group) && group !== 'kubernetes_master');
  const hasHome = groups.includes('nfs_server') || (runsBatchJobs && !hasFileServer);
  return [...(hasHome ? [home] : []), ...groups.flatMap((group) => schedulerStates.get(group) ?? [])];
}

export function servesHome(template: Template, pool: string): boolean {
  return sharedDataOf(template, pool).includes(home);
}

/** The name of the pool's volume that a folder lies on, or null for the root disk. */
export function volumeHolding({ volumes = [] }: Pick<Pool, 'volumes'>, path: string): string | null {
  const holders = volumes.filter(({ mount }) => mount !== null && `${path}/`.startsWith(mount.replace(/\/?$/, '/')));
  return holders.toSorted((a, b) => (b.mount?.length ?? 0) - (a.mount?.length ?? 0))[0]?.name ?? null;
}
