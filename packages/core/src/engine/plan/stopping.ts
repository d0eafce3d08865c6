import { grouped } from '../../base/grouping.ts';
import { listed } from '../../base/wording.ts';
import type { Cluster, NodeRef } from '../../model/cluster.ts';
import { isDisposable } from '../../model/failed-nodes.ts';
import { formatNodes, refOf } from '../../model/names.ts';
import type { Node } from '../../model/node.ts';
import type { Market } from '../../model/placement.ts';
import type { Change, StepOf } from '../../model/plan.ts';
import type { PolicyName } from '../../model/policy.ts';
import { sharedDataOf } from '../../model/shared-data.ts';
import { isSpot } from '../../model/spot.ts';
import { scheduleOf } from '../../model/template.ts';
import { declaredName } from '../../model/volume.ts';
import { definitionOf } from '../../providers/registry.ts';
import type { Facts } from './facts.ts';

type Subject = Pick<Node, 'id' | 'pool'> & { stray?: boolean; market?: Market | undefined };

export type ChooseStopMethod = (cluster: Cluster, node: Subject) => 'stop' | 'remove' | 'none';

/** What a policy's power-off does to a machine. One that cannot be stopped is removed, unless more than its own disk would go. */
export function stopMethodOf(cluster: Cluster, node: Subject): ReturnType<ChooseStopMethod> {
  if (!definitionOf(cluster.cloud.provider).charges.spotCannotStop || !isSpot(cluster, node)) return 'stop';
  const couldReturn = !node.stray && cluster.adoptedFrom !== 'machines';
  return couldReturn && sharedDataOf(cluster.template, node.pool).length === 0 ? 'remove' : 'none';
}

/** A person's `power off` promises to keep disks, but for those that `autoscale` gives up. */
export const stopMethodKeepingDisks: ChooseStopMethod = (cluster, node) => {
  const method = stopMethodOf(cluster, node);
  return method === 'remove' && !isDisposable(cluster, node.pool) ? 'none' : method;
};

/** Whether powering off takes any of a cluster's machines off the bill. */
export function savesWhenOff(cluster: Cluster): boolean {
  const { charges } = definitionOf(cluster.cloud.provider);
  const { cloud, template, wanted } = cluster;
  const pools = template.pools.filter(({ name, autoscale }) => autoscale ?? wanted.some(({ pool }) => pool === name));
  if (pools.length === 0) return !charges.billsStopped(cloud, undefined);
  return pools.some((pool) => {
    const method = stopMethodOf(cluster, { id: null, pool: pool.name });
    return method === 'remove' || (method === 'stop' && !charges.billsStopped(cloud, pool));
  });
}

export function subjectsOf(nodes: readonly Node[]): (NodeRef & { id: string | null })[] {
  return nodes.map((node) => ({ ...refOf(node), id: node.id }));
}

export function powerOffSteps(
  cluster: Cluster,
  nodes: readonly Node[],
  methodOf: ChooseStopMethod = stopMethodOf,
): StepOf<'power'>[] {
  return [...grouped(nodes, (node) => methodOf(cluster, node) === 'remove')].map(([removes, alike]) => ({
    kind: 'power',
    action: 'off',
    nodes: subjectsOf(alike),
    ...(removes && { removes }),
  }));
}

export function describePowerOff(
  cluster: Cluster,
  nodes: readonly Node[],
  methodOf: ChooseStopMethod = stopMethodOf,
): Change[] {
  return [...grouped(nodes, (node) => `${node.pool} ${methodOf(cluster, node)}`).values()].map((alike): Change => {
    const [names, subject] = [formatNodes(alike), alike[0].pool];
    const method = methodOf(cluster, alike[0]);
    if (method === 'stop') return { effect: 'change', subject, text: `power off ${names}` };
    return method === 'remove'
      ? { effect: 'remove', subject, text: `remove ${names} until \`power on\`: a spot machine cannot be stopped` }
      : { effect: 'keep', subject, text: `cannot power off ${names}: a spot machine cannot be stopped` };
  });
}

/** Notes where the volumes of the machines that are removed belong. A declared one is found again by its name. */
export function withVolumesAway(
  { cluster, inventory }: Facts,
  nodes: readonly Node[],
  methodOf: ChooseStopMethod = stopMethodOf,
): Cluster {
  const removed = new Map(
    nodes.flatMap((node) => (node.id && methodOf(cluster, node) === 'remove' ? [[node.id, node]] : [])),
  );
  const away = (inventory.volumes ?? []).flatMap(({ key, name, machineId, device }) => {
    const node = removed.get(machineId ?? '');
    if (!node) return [];
    const declared = cluster.template.pools.find((pool) => pool.name === node.pool)?.volumes ?? [];
    return declared.some((one) => declaredName(node, one.name) === name) ? [] : { key, node: refOf(node), device };
  });
  const others = (cluster.away ?? []).filter(({ key }) => !away.some((entry) => entry.key === key));
  return away.length > 0 ? { ...cluster, away: [...others, ...away] } : cluster;
}

/** For the plan that agrees to a policy, since nobody is asked when it acts. */
export function notesOnSpotDisks(cluster: Cluster, policy: PolicyName): string[] {
  if (
    policy === 'autoscale' ||
    policy === 'repair' ||
    (policy === 'lease' && cluster.template.expires?.ending === 'destroy')
  )
    return [];
  const pools = cluster.template.pools
    .filter(({ name }) => policy !== 'schedule' || scheduleOf(cluster.template, name)?.off.length)
    .flatMap(({ name }) => (stopMethodOf(cluster, { id: null, pool: name }) === 'remove' ? name : []));
  if (pools.length === 0) return [];
  return [
    `The spot nodes of ${listed(pools)} cannot be stopped, so ${policy === 'idle_off' ? policy : `the ${policy}`} removes them and erases their root disks.`,
  ];
}

export function notesOnPowerOff(
  cluster: Cluster,
  nodes: readonly Node[],
  methodOf: ChooseStopMethod = stopMethodOf,
): string[] {
  const { cloud, template } = cluster;
  const stopped = nodes.filter((node) => stopMethodOf(cluster, node) === 'stop');
  if (stopped.length === 0) return [];
  const pools = template.pools.filter(({ name }) => stopped.some(({ pool }) => pool === name));
  const notes = definitionOf(cloud.provider).notesOnPowerOff?.(cloud, pools);
  const disks = nodes.some((node) => methodOf(cluster, node) === 'remove') ? 'The other disks' : 'Disks';
  return notes ?? [`${disks} and the network are kept, and still billed.`];
}
