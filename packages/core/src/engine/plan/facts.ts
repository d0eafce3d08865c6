import { createHash } from 'node:crypto';
import { type Fault, MusterError } from '../../base/errors.ts';
import type { Cluster, NodeRef, Wanted } from '../../model/cluster.ts';
import type { Inventory } from '../../model/inventory.ts';
import { sharedPartOf } from '../../model/local-keys.ts';
import { placeOf, refOf } from '../../model/names.ts';
import { nodesOf, type NodeState } from '../../model/node.ts';
import type { Scope } from '../../model/plan.ts';
import { isOwnVolume } from '../../model/volume.ts';
import type { SchedulerNode } from '../../schedulers/contract.ts';

/** What a planner is given: what we want, and what exists. */
export interface Facts {
  cluster: Cluster;
  inventory: Inventory;
  /** When it was listed. Without it, no failed machine is taken to have never run. */
  now?: number;
  /** By pool, for those that are to be drained. No plan goes stale with it, since draining looks again. */
  loads?: ReadonlyMap<string, Load>;
}

/** What a pool's scheduler said, or why it said nothing. */
export type Load = { members: SchedulerNode[] | null } | { fault: Fault };

// A node that merely finishes what it was doing makes no plan stale.
const heading: Partial<Record<NodeState, NodeState>> = { pending: 'running', stopping: 'stopped' };

export function digestFacts({ cluster, inventory }: Facts, scope: Scope): string {
  const names = new Set(scope.nodes);
  const nodes = nodesOf(cluster, inventory.machines)
    .filter((node) => scope.pools.includes(node.pool) || names.has(node.name))
    .map((node) => `${node.name} ${node.id} ${heading[node.state] ?? node.state}`)
    .toSorted();
  const volumes = (inventory.volumes ?? [])
    .filter((volume) => isOwnVolume(volume, cluster))
    // A file system's size may change with each write.
    .map(
      ({ key, name, sizeGb, machineId, shared }) => `${key} ${name} ${shared ? shared.connected : sizeGb} ${machineId}`,
    )
    .toSorted();
  return createHash('sha256')
    .update(JSON.stringify([{ ...commonPartOf(cluster), cloud: null, lastOperation: null }, nodes, ...volumes]))
    .digest('base64url');
}

/** A plan in a shared store may be applied by an admin whose paths, key and commands are others. */
function commonPartOf(cluster: Cluster): object {
  if (!cluster.localKeys) return cluster;
  return { ...sharedPartOf(cluster), stack: cluster.stack && { ...cluster.stack, file: null, paramFile: null } };
}

export function hasNetwork({ cluster, inventory }: Facts): boolean {
  return inventory.networks.some((network) => network.clusterId === cluster.id && network.state === 'ready');
}

export function requireNetwork(facts: Facts): void {
  if (hasNetwork(facts)) return;
  const { name, adoptedFrom } = facts.cluster;
  if (adoptedFrom === 'machines') throw cannotGrow(name);
  throw new MusterError(
    'usage',
    `${name} has no working network to start nodes in. Create it first with \`muster up ${name}\`.`,
  );
}

export function cannotGrow(name: string): MusterError {
  return new MusterError(
    'refused',
    `${name} was adopted from its machines alone, without a template, so Muster cannot start more nodes in it. ` +
      `Start another cluster with \`muster up TEMPLATE --name NAME\`, and remove this one with \`muster destroy ${name}\`. ` +
      'If it came from ElastiCluster, fix its template and adopt it again instead.',
  );
}

/** Finds what a node has of its own, also if it was dropped and is taken back. */
export function entriesOf({ wanted, dropped = [] }: Cluster): (node: NodeRef) => Wanted {
  const entries = new Map(
    [...dropped.map(({ id: _, stray: __, ...entry }) => entry), ...wanted].map((entry) => [placeOf(entry), entry]),
  );
  return (node) => entries.get(placeOf(node)) ?? refOf(node);
}
