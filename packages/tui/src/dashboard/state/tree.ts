import type { CloudSummary, ClusterSummary, FilesystemView, Node, NodeVolume } from '@muster/core';
import type { ShownFleetEvent, ShownNode } from '../backend/protocol.ts';

export interface NodeCounts {
  total: number;
  running: number;
  stopped: number;
  drained: number;
  /** Failed, missing or stray. */
  wrong: number;
  /** Those that run and have a problem. */
  unhealthy: number;
  problems: number;
}

// An item's key starts with its parent's, and stays the same for as long as the item exists.

/** A node's volume, or a cluster's file system, which has a `mount`. */
export interface VolumeItem {
  kind: 'volume';
  key: string;
  parent: string;
  cluster: string;
  volume: NodeVolume | FilesystemView;
}

export interface NodeItem {
  kind: 'node';
  key: string;
  parent: string;
  cluster: string;
  node: ShownNode;
  children: readonly VolumeItem[];
}

export interface PoolItem {
  kind: 'pool';
  key: string;
  parent: string;
  cluster: string;
  name: string;
  /** Absent for a pool that only strays claim to be of. */
  spec: ClusterSummary['pools'][number] | undefined;
  children: NodeItem[];
  tally: NodeCounts;
}

export interface ClusterItem {
  kind: 'cluster';
  key: string;
  parent: string;
  cluster: string;
  summary: ClusterSummary;
  children: PoolItem[];
  filesystems: VolumeItem[];
  tally: NodeCounts;
}

export interface CloudItem {
  kind: 'cloud';
  key: string;
  parent: null;
  summary: CloudSummary;
  children: ClusterItem[];
  tally: NodeCounts;
}

/** What folds. A node's volumes are always shown. */
export type Branch = CloudItem | ClusterItem | PoolItem;
export type TreeItem = Branch | NodeItem | VolumeItem;

export function isBranch(item: TreeItem): item is Branch {
  return item.kind !== 'node' && item.kind !== 'volume';
}

export function isWrong({ state, stray }: Node): boolean {
  return stray || state === 'failed' || state === 'missing';
}

/** The tree after an event. A pool that the event does not touch keeps its list of nodes. */
export function grow(before: readonly CloudItem[], event: ShownFleetEvent): CloudItem[] {
  const known = new Map(clustersOf(before).map((cluster) => [cluster.key, cluster]));
  return event.clouds.map((summary) => {
    const key = `cloud ${summary.key}`;
    const children = summary.clusters.map((cluster) => growCluster(key, cluster, known.get(cluster.id), event));
    return { kind: 'cloud', key, parent: null, summary, children, tally: sum(children) };
  });
}

function growCluster(
  parent: string,
  summary: ClusterSummary,
  before: ClusterItem | undefined,
  event: ShownFleetEvent,
): ClusterItem {
  const { id, name: cluster } = summary;
  const changes = event.nodes.filter(({ clusterId }) => clusterId === id);
  const names = new Set([
    ...summary.pools.map(({ name }) => name),
    ...(before?.children.map(({ name }) => name) ?? []),
    ...changes.map(({ pool }) => pool),
  ]);

  const children = [...names].flatMap((name): PoolItem[] => {
    const key = `${id}/${name}`;
    const spec = summary.pools.find((pool) => pool.name === name);
    const old = before?.children.find((pool) => pool.name === name);
    const own = changes.filter(({ pool }) => pool === name);
    if (old && own.length === 0) return [{ ...old, spec }];

    const items = patched(
      old?.children ?? [],
      own.map(({ key: nodeKey, node }) => ({ key: `${key}/${nodeKey}`, node })),
      { parent: key, cluster },
    );
    return spec || items.length > 0
      ? [{ kind: 'pool', key, parent: id, cluster, name, spec, children: items, tally: count(items) }]
      : [];
  });
  // No pool's name has a space.
  const filesystems = (summary.filesystems ?? []).map((volume): VolumeItem => ({
    kind: 'volume',
    key: `${id}/ ${volume.name}${volume.mount === null ? ' kept' : ''}`,
    parent: id,
    cluster,
    volume,
  }));
  return { kind: 'cluster', key: id, parent, cluster, summary, children, filesystems, tally: sum(children) };
}

type Patch = { key: string; node: ShownNode | null };

/** A pool's nodes, by number, after some changes. Most only replace a node, and so need no index of the whole pool. */
function patched(
  before: readonly NodeItem[],
  patches: readonly Patch[],
  place: Pick<NodeItem, 'parent' | 'cluster'>,
): NodeItem[] {
  const items = [...before];
  const added: NodeItem[] = [];
  const removed = new Set<string>();
  for (const { key, node } of patches) {
    const index = node ? indexOf(items, node.number, key) : -1;
    if (!node) removed.add(key);
    else if (index >= 0) items[index] = nodeItem(key, node, place);
    else added.push(nodeItem(key, node, place));
  }
  if (added.length + removed.size === 0) return items;
  return [...items.filter(({ key }) => !removed.has(key)), ...added].sort((a, b) => a.node.number - b.node.number);
}

const noVolumes: readonly VolumeItem[] = [];

function nodeItem(key: string, node: ShownNode, { parent, cluster }: Pick<NodeItem, 'parent' | 'cluster'>): NodeItem {
  const children = node.volumes?.map((volume): VolumeItem => ({
    kind: 'volume',
    key: `${key}/${volume.name}`,
    parent: key,
    cluster,
    volume,
  }));
  return { kind: 'node', key, parent, cluster, node, children: children ?? noVolumes };
}

function indexOf(items: readonly NodeItem[], number: number, key: string): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((items[middle]?.node.number ?? 0) < number) low = middle + 1;
    else high = middle;
  }
  // A stray may share its number with a node.
  for (let index = low; items[index]?.node.number === number; index++) if (items[index]?.key === key) return index;
  return -1;
}

function count(items: readonly NodeItem[]): NodeCounts {
  const tally = { total: items.length, running: 0, stopped: 0, drained: 0, wrong: 0, unhealthy: 0, problems: 0 };
  for (const { node } of items) {
    if (isWrong(node)) tally.wrong++;
    else if (node.state === 'running') tally.running++;
    else if (node.state === 'stopped') tally.stopped++;
    if (node.drained !== undefined) tally.drained++;
    if (node.problem) tally.problems++;
    if (node.problem && node.state === 'running') tally.unhealthy++;
  }
  return tally;
}

export function sum(items: readonly { tally: NodeCounts }[]): NodeCounts {
  const of = (field: keyof NodeCounts): number => items.reduce((total, { tally }) => total + tally[field], 0);
  return {
    total: of('total'),
    running: of('running'),
    stopped: of('stopped'),
    drained: of('drained'),
    wrong: of('wrong'),
    unhealthy: of('unhealthy'),
    problems: of('problems'),
  };
}

export function tallyOf(item: TreeItem): NodeCounts {
  return isBranch(item) ? item.tally : count(nodesUnder(item));
}

export function clusterOf(tree: readonly CloudItem[], item: TreeItem): ClusterItem | undefined {
  return clustersOf(tree).find(({ key }) => item.key.startsWith(key));
}

export function clustersOf(tree: readonly CloudItem[]): ClusterItem[] {
  return tree.flatMap((cloud) => cloud.children);
}

export function poolsOf(tree: readonly CloudItem[]): PoolItem[] {
  return clustersOf(tree).flatMap((cluster) => cluster.children);
}

export function poolsUnder(item: Branch): PoolItem[] {
  return item.kind === 'pool' ? [item] : item.children.flatMap(poolsUnder);
}

export function nodesUnder(item: TreeItem): NodeItem[] {
  if (item.kind === 'volume') return [];
  return item.kind === 'node' ? [item] : new Array<NodeItem>().concat(...poolsUnder(item).map((pool) => pool.children));
}
