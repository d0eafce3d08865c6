import { grouped } from '../../../base/grouping.ts';
import { listed } from '../../../base/wording.ts';
import type { Load } from '../../../engine/plan/facts.ts';
import { stopMethodOf } from '../../../engine/plan/stopping.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { drainOf, mayHaveWork, schedulerNames } from '../../../model/drain.ts';
import { gatewayPool } from '../../../model/gateway.ts';
import { formatNodes } from '../../../model/names.ts';
import type { Node } from '../../../model/node.ts';
import { sharedDataOf } from '../../../model/shared-data.ts';
import { jobsOf, type SchedulerNode } from '../../../schedulers/contract.ts';
import { loginNodeOf } from '../../../ssh/login-node.ts';

/** What can be done now about a cluster whose lease has ended, without ending a job. */
export interface ShutdownState {
  /** To go off at once: those that no scheduler gives work, and those that are drained first. */
  plain: Node[];
  idle: Node[];
  /** Workers that stay on for now, and have yet to be closed to new work. */
  open: Node[];
  /** Workers that serve the others, and must be found empty before `last` go. */
  awaited: Node[];
  /** What the others need. Empty while any of those is held. */
  last: Node[];
  /** The workers that may have jobs, and the nodes that stay on for their sake. */
  held: Node[];
  needed: Node[];
  /** What holds them, in sentences. */
  causes: string[];
  /** Those that cannot be powered off. */
  unstoppable: Node[];
  /** No node has a job, and none can be given one. */
  isQuiet: boolean;
}

/** The pools whose schedulers are to be asked. */
export function workingPools(cluster: Cluster, nodes: readonly Node[]): string[] {
  return [...new Set(nodes.filter(mayHaveWork).map(({ pool }) => pool))].filter((pool) => drainOf(cluster, pool));
}

export function isOn(node: Node): boolean {
  return mayHaveWork(node) || node.stillBilled;
}

/** `loads` has an entry for each pool whose nodes take work. */
export function shutdownStateOf(
  cluster: Cluster,
  nodes: readonly Node[],
  loads: ReadonlyMap<string, Load>,
): ShutdownState {
  const on = nodes.filter(isOn);
  const workers = new Set(on.filter((node) => mayHaveWork(node) && loads.has(node.pool)));
  const members = membersByNode(loads);
  const closed = new Set<string | null>(cluster.closed);
  const isListed = ({ pool }: Node): boolean => {
    const load = loads.get(pool);
    return load !== undefined && 'members' in load && load.members !== null;
  };
  const isClosed = ({ id, name }: Node): boolean => closed.has(id) && !members.get(name)?.some(({ open }) => open);
  const jobsOn = ({ name }: Node): string[] => members.get(name)?.flatMap(jobsOf) ?? [];
  const causeOf = (node: Node): string | null => {
    const load = loads.get(node.pool);
    const drain = drainOf(cluster, node.pool);
    if (drain && load && 'fault' in load)
      return `may have jobs, since ${schedulerNames[drain.kind]} cannot be reached. ${load.fault.message}`;
    if (jobsOn(node).length > 0) return `still has ${listed(jobsOn(node))}.`;
    return node.state === 'unknown' ? 'is in a state that Muster cannot read.' : null;
  };

  const held = [...workers].filter((node) => causeOf(node) !== null);
  const services = workers.size > 0 ? servicesOf(cluster, nodes) : new Set<Node>();
  const unstoppable = on.filter((node) => stopMethodOf(cluster, node) === 'none' || node.state === 'unknown');
  const staying = new Set([...held, ...unstoppable]);
  const free = on.filter((node) => !staying.has(node));
  const serving = free.filter((node) => services.has(node));
  const idle = free.filter((node) => workers.has(node) && !services.has(node));
  const isFinal = held.length === 0;
  const last = isFinal ? serving : [];
  const awaited = last.length > 0 ? [...workers].filter((node) => services.has(node) || staying.has(node)) : [];
  const drained = new Set([...idle, ...awaited]);
  const causes = [...grouped(held, causeOf)].map(([cause, alike]) => `${formatNodes(alike)} ${cause}`);
  return {
    plain: free.filter((node) => !workers.has(node) && !services.has(node)),
    idle,
    open: [...workers].filter((node) => !drained.has(node) && isListed(node) && !isClosed(node)),
    awaited,
    last,
    held,
    needed: isFinal ? [] : serving,
    causes:
      causes.length > mostCauses
        ? [...causes.slice(0, mostCauses), `In all, ${held.length} nodes must stay on.`]
        : causes,
    unstoppable: unstoppable.filter((node) => causeOf(node) === null || !workers.has(node)),
    isQuiet: [...workers].every((node) => isListed(node) && isClosed(node) && jobsOn(node).length === 0),
  };
}

const mostCauses = 5;

export function hasSteps({ plain, idle, open, last }: ShutdownState): boolean {
  return plain.length + idle.length + open.length + last.length > 0;
}

function membersByNode(loads: ReadonlyMap<string, Load>): Map<string | null, SchedulerNode[]> {
  const all = [...loads.values()].flatMap((load) => ('members' in load ? (load.members ?? []) : []));
  // Pools that share a scheduler have each been told of all its members.
  return grouped(
    [...new Map(all.map((one) => [`${one.name} ${one.node} ${one.holders.join()}`, one])).values()],
    ({ node }) => node,
  );
}

/** The nodes that jobs rest on, and those through which people and Muster reach the others. */
function servicesOf(cluster: Cluster, nodes: readonly Node[]): Set<Node> {
  const { template } = cluster;
  const login = loginNodeOf(cluster, nodes).node;
  const jumpHost = [login, ...nodes].find((node) => node?.publicIp && node.state === 'running' && !node.stray);
  const pools = template.pools.flatMap(({ name }) => (sharedDataOf(template, name).length > 0 ? name : []));
  return new Set(
    nodes.filter(
      (node) => node === login || node === jumpHost || node.pool === gatewayPool || pools.includes(node.pool),
    ),
  );
}
