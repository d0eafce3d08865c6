import { isDeepStrictEqual } from 'node:util';
import { defer, map, type Observable } from 'rxjs';
import type { Fault } from '../../base/errors.ts';
import type { Node } from '../../model/node.ts';
import type { ClusterView } from '../../model/view.ts';
import type { Session } from '../session.ts';
import { type Fleet, watchFleet } from './fleet.ts';
import type { CloudView } from './survey.ts';
import { withoutRepeats } from './unadopted.ts';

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
  let known = new Map<string, ClusterView>();
  return ({ clouds: listed, faults }) => {
    const clouds = withoutRepeats(listed);
    const views = new Map(clouds.flatMap((cloud) => cloud.clusters.map((view) => [view.id, view])));
    const events = [...new Set([...known.keys(), ...views.keys()])].flatMap((id) =>
      changes(id, known.get(id)?.nodes ?? [], views.get(id)?.nodes ?? []),
    );
    known = views;
    const summaries = clouds.map((cloud) => ({
      ...cloud,
      clusters: cloud.clusters.map(({ nodes: _, ...summary }) => summary),
    }));
    return { clouds: summaries, nodes: events, faults };
  };
}

function changes(clusterId: string, before: readonly Node[], after: readonly Node[]): NodeEvent[] {
  if (before === after) return [];
  const event = (node: Node): NodeEvent => ({ clusterId, pool: node.pool, key: nodeKey(node), node });
  // Most often the same nodes stand in the same order, and no index is needed.
  if (
    before.length === after.length &&
    after.every(
      (node, index) =>
        node.id === before[index]?.id &&
        node.stray === before[index].stray &&
        node.name === before[index].name &&
        node.pool === before[index].pool,
    )
  ) {
    return after.filter((node, index) => !isSame(node, before[index])).map(event);
  }
  // A stack's machine can move to another pool.
  const place = (node: Node): string => `${node.pool}/${nodeKey(node)}`;
  const gone = new Map(before.map((node) => [place(node), node]));
  const changed = after.filter((node) => !isSame(node, gone.get(place(node))));
  for (const node of after) gone.delete(place(node));
  return [...changed.map(event), ...[...gone.values()].map((node) => ({ ...event(node), node: null }))];
}

/** Nearly every node has none, so that case is quick. */
function areSame<T>(a: readonly T[] | undefined, b: readonly T[] | undefined): boolean {
  return (!a?.length && !b?.length) || isDeepStrictEqual(a, b);
}

function isSame(a: Node, b: Node | undefined): boolean {
  return (
    a.state === b?.state &&
    a.id === b.id &&
    areSame(a.volumes, b.volumes) &&
    areSame(a.outdated, b.outdated) &&
    a.stillBilled === b.stillBilled &&
    a.reason === b.reason &&
    a.type === b.type &&
    a.privateIp === b.privateIp &&
    a.publicIp === b.publicIp &&
    a.sshPort === b.sshPort
  );
}
