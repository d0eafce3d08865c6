import type { Cluster } from '../../model/cluster.ts';
import type { Drain } from '../../model/setup.ts';
import type { Template } from '../../model/template.ts';

const defaultTimeoutMs = 24 * 3_600_000;

const builtIn = {
  slurm: { worker: 'slurm_worker', controller: 'slurm_master' },
  kubernetes: { worker: 'kubernetes_worker', controller: 'kubernetes_master' },
} as const;

/** How a pool is drained, if it is. */
export function drainOf({ template, readiness, adoptedFrom }: Cluster, name: string): Drain | null {
  const pool = template.pools.find((candidate) => candidate.name === name);
  if (pool?.drain) return pool.drain.kind === 'none' ? null : pool.drain;
  const kind = (['slurm', 'kubernetes'] as const).find((key) => pool?.groups.includes(builtIn[key].worker));
  if (!kind) return null;
  // A scheduler that Muster was to install, and never began to, can have no work.
  const absent = !readiness && !adoptedFrom && isOwn(template, { kind });
  return absent ? null : { kind };
}

/** Whether the scheduler runs on the cluster's own nodes, and so ends with it. */
export function isOwn({ pools }: Template, drain: Drain): boolean {
  if (drain.kind === 'command') return false;
  return pools.some(({ groups }) => groups.includes(builtIn[drain.kind].controller));
}

export function drainTimeoutOf({ template }: Cluster, pool: string): number {
  return template.pools.find(({ name }) => name === pool)?.drainTimeoutMs ?? defaultTimeoutMs;
}

export const schedulerNames: Record<Drain['kind'], string> = {
  slurm: 'Slurm',
  kubernetes: 'Kubernetes',
  command: 'the drain command',
};
