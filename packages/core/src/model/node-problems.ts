import { type Activity, type Outage, servicesIn } from './activity.ts';
import { fullnessOf, type NodeReading } from './metrics.ts';
import type { Node } from './node.ts';
import type { ClusterView } from './view.ts';
import type { NodeService } from './workload.ts';

/** `reclaimed` is a spot node that has lost its machine, and `silent` one that runs and does not answer. */
export type NodeProblemKind = 'failed' | 'missing' | 'reclaimed' | 'silent' | Outage['kind'] | 'down' | 'disk';

export interface NodeProblem {
  kind: NodeProblemKind;
  node: string;
  pool: string;
  /** A sentence, or the cloud's own words. Nothing in it is from a console, a journal or a job's output. */
  reason: string;
}

export const nearlyFull = 0.9;

/** At most one for each node: the first in the order of `NodeProblemKind`, since it explains those after it. */
export function nodeProblems(
  { pools, operation }: Pick<ClusterView, 'pools' | 'operation'>,
  nodes: readonly Node[],
  activity: Pick<Activity, 'workload' | 'readings' | 'outage'> | null,
): NodeProblem[] {
  const spot = new Set(pools.filter((pool) => pool.spot).map(({ name }) => name));
  const serviceOf = new Map(servicesIn(activity?.workload).map((service) => [service.node, service]));
  const readingOf = new Map(activity?.readings.map((reading) => [reading.node, reading]));
  return nodes.flatMap((node) => {
    if (node.stray) return [];
    const found =
      node.state === 'running'
        ? ofRunning(
            readingOf.get(node.name),
            serviceOf.get(node.name),
            activity?.outage?.node === node.name ? activity.outage : undefined,
            operation !== null,
          )
        : ofCloud(node, node.market ? node.market === 'spot' : spot.has(node.pool));
    return found ? { ...found, node: node.name, pool: node.pool } : [];
  });
}

type Found = Pick<NodeProblem, 'kind' | 'reason'> | null;

function ofCloud({ state, reason }: Node, isSpot: boolean): Found {
  if (state === 'failed') return { kind: 'failed', reason: reason ?? 'The cloud gives no reason.' };
  if (state !== 'missing') return null;
  return { kind: isSpot ? 'reclaimed' : 'missing', reason: reason ?? 'The cloud has no machine for it.' };
}

/** An operation may be restarting the node or its scheduler's daemon, so neither is expected to answer meanwhile. */
function ofRunning(
  reading: NodeReading | undefined,
  service: NodeService | undefined,
  outage: Outage | undefined,
  isChanging: boolean,
): Found {
  if (!isChanging && reading && 'fault' in reading && reading.isSilent)
    return { kind: 'silent', reason: reading.fault.message };
  if (!isChanging && outage) return { kind: outage.kind, reason: outage.reason };
  if (!isChanging && service?.state === 'down')
    return { kind: 'down', reason: service.reason ?? 'The scheduler gives no reason.' };
  const disks = reading && 'metrics' in reading ? reading.metrics.disks : [];
  const full = disks.filter((disk) => fullnessOf(disk) >= nearlyFull);
  if (full.length === 0) return null;
  const reason = full.map((disk) => `${disk.mount} is ${Math.floor(fullnessOf(disk) * 100)}% full.`).join(' ');
  return { kind: 'disk', reason };
}
