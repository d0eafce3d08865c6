import { defer, map, type Observable } from 'rxjs';
import type { Fault } from '../model/errors.ts';
import type { ClusterView, Node } from '../model/view.ts';
import type { Session } from '../session.ts';
import { type Fleet, watchFleet } from './fleet.ts';
import type { CloudView } from './survey.ts';

export type ClusterSummary = Omit<ClusterView, 'nodes'>;
export type CloudSummary = Omit<CloudView, 'clusters'> & { clusters: ClusterSummary[] };

/** A node that is new or has changed, or that is no longer there if `node` is null. */
export interface NodeEvent {
  clusterId: string;
  pool: string;
  /** Stays the same for as long as the node does. */
  key: string;
  node: Node | null;
}

/** The clouds and clusters as they are now, and the nodes that differ from the event before. */
export interface FleetEvent {
  clouds: CloudSummary[];
  nodes: NodeEvent[];
  faults: Fault[];
}

/** A subscriber's first event holds every node. */
export function fleetEvents(session: Session): Observable<FleetEvent> {
  return defer(() => watchFleet(session).pipe(map(differ())));
}

function nodeKey(node: Node): string {
  return node.stray ? `${node.name} ${node.id}` : node.name;
}

function differ(): (fleet: Fleet) => FleetEvent {
  const known = new Map<string, { view: ClusterView; nodes: Map<string, Node> }>();
  return ({ clouds, faults }) => {
    const events: NodeEvent[] = [];
    const views = new Map(clouds.flatMap((cloud) => cloud.clusters.map((view) => [view.id, view])));
    for (const clusterId of new Set([...known.keys(), ...views.keys()])) {
      const [before, view] = [known.get(clusterId), views.get(clusterId)];
      if (view === before?.view) continue;
      const nodes = new Map(view?.nodes.map((node) => [nodeKey(node), node]));
      for (const [key, node] of nodes)
        if (!isSame(node, before?.nodes.get(key))) events.push({ clusterId, pool: node.pool, key, node });
      for (const [key, { pool }] of before?.nodes ?? [])
        if (!nodes.has(key)) events.push({ clusterId, pool, key, node: null });
      if (view) known.set(clusterId, { view, nodes });
      else known.delete(clusterId);
    }
    const summaries = clouds.map((cloud) => ({
      ...cloud,
      clusters: cloud.clusters.map(({ nodes: _, ...summary }) => summary),
    }));
    return { clouds: summaries, nodes: events, faults };
  };
}

const changeable = ['state', 'id', 'reason', 'type', 'privateIp', 'publicIp'] as const;

function isSame(node: Node, before: Node | undefined): boolean {
  return before !== undefined && changeable.every((field) => node[field] === before[field]);
}
