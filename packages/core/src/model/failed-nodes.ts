import { dayMs } from '../base/clock.ts';
import type { Cluster, NodeRef } from './cluster.ts';
import { formatNodes, formatTargets } from './names.ts';
import type { Node } from './node.ts';
import { sharedDataOf } from './shared-data.ts';

type Failed = Pick<Node, 'id' | 'pool' | 'createdAt'>;

/** Muster saw its first boot fail. Someone may have fixed and used it since, so that is believed only for a day. */
export function hasNeverRun({ neverRan }: Cluster, { id, createdAt }: Failed, now: number): boolean {
  return id !== null && neverRan?.includes(id) === true && now - (createdAt ?? 0) < dayMs;
}

/** Whether a failed machine may be replaced, disk and all, by a command that does not name it. */
export function isReplaceable(cluster: Cluster, node: Failed, now: number): boolean {
  return hasNeverRun(cluster, node, now) || isDisposable(cluster, node.pool);
}

/** `autoscale` is consent to erase a pool's root disks, but not what they hold for others. */
export function isDisposable({ template }: Cluster, pool: string): boolean {
  const autoscales = template.pools.some(({ name, autoscale }) => name === pool && autoscale);
  return autoscales && sharedDataOf(template, pool).length === 0;
}

/** What to do about failed nodes that are kept. */
export function adviceOnFailed(cluster: string, nodes: readonly NodeRef[]): string {
  const target = formatTargets(cluster, nodes);
  const [it, disk] = nodes.length === 1 ? ['it', 'its disk'] : ['them', 'their disks'];
  return `\`muster power on ${target}\` tries to start ${it} again, and \`muster rebuild ${target}\` replaces ${it} and erases ${disk}.`;
}

export function describeFailed(cluster: string, nodes: readonly NodeRef[]): string {
  const [has, is] = nodes.length === 1 ? ['has', 'is'] : ['have', 'are'];
  return `${formatNodes(nodes)} ${has} failed and may hold data, so ${nodes.length === 1 ? 'it' : 'they'} ${is} kept. ${adviceOnFailed(cluster, nodes)}`;
}
