import type { NodeState } from '@muster/core';
import type { ShownNode } from '../backend/protocol.ts';
import type { SortOrder, State } from './state.ts';
import { type CloudItem, isBranch, type TreeItem, type NodeItem, type PoolItem, poolsOf } from './tree.ts';

/** Remembers the last result, since most keys change none of the arguments. */
function lastOf<A extends unknown[], R>(compute: (...args: A) => R): (...args: A) => R {
  let last: { args: A; result: R } | undefined;
  return (...args) => {
    if (!last || args.some((arg, index) => arg !== last?.args[index])) last = { args, result: compute(...args) };
    return last.result;
  };
}

const urgency: Record<NodeState, number> = {
  failed: 0,
  missing: 1,
  unknown: 2,
  pending: 3,
  stopping: 4,
  deleting: 5,
  stopped: 6,
  running: 7,
};

const sortKeys: Record<Exclude<SortOrder, 'name'>, (node: ShownNode) => number> = {
  state: (node) => (node.stray ? -1 : node.problem && node.state === 'running' ? 1.5 : urgency[node.state]),
  age: (node) => -(node.createdAt ?? Number.MAX_SAFE_INTEGER),
  address: (node) => node.privateIp?.split('.').reduce((sum, octet) => sum * 256 + Number(octet), 0) ?? 2 ** 32,
};

function sorted(items: NodeItem[], order: SortOrder): NodeItem[] {
  if (order === 'name') return items;
  const keyed = items.map((item) => ({ item, rank: sortKeys[order](item.node) }));
  return keyed.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}

/** All that a filter looks through. */
function wordsOf(cluster: string, node: ShownNode): string {
  const { name, state, size, type, zone, market, privateIp, publicIp, id, tags, problem } = node;
  const marks = `${node.stray ? 'stray' : ''} ${node.drained === undefined ? '' : 'drained'} ${problem ? `problem ${problem.kind}` : ''}`;
  const volumes = node.volumes?.map((volume) => volume.name).join(' ') ?? '';
  return `${cluster}/${name} ${state} ${marks} ${size ?? ''} ${type ?? ''} ${zone ?? ''} ${market ?? ''} ${privateIp ?? ''} ${publicIp ?? ''} ${id ?? ''} ${tags ?? ''} ${volumes}`;
}

/** The tree as filtered and sorted. Each word of the filter must be found in a node or in something above it. */
const sift = lastOf((tree: CloudItem[], filter: string, order: SortOrder): CloudItem[] => {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0 && order === 'name') return tree;
  const without = (open: string[], text: string): string[] => {
    const lower = text.toLowerCase();
    return open.filter((word) => !lower.includes(word));
  };
  const prune = <P extends { children: unknown[] }>(parent: P, open: string[], children: P['children']): P[] =>
    open.length === 0 || children.length > 0 ? [{ ...parent, children }] : [];

  const siftPool = (pool: PoolItem, above: string[]): PoolItem[] => {
    // In a pool with more markets, each node is found by its own.
    const isAllSpot = pool.spec?.spot && !pool.spec.spotFallback && pool.spec.reservation === undefined;
    const open = without(above, `${pool.cluster}/${pool.name} ${isAllSpot ? 'spot' : ''}`);
    const matches = ({ node }: NodeItem): boolean => without(open, wordsOf(pool.cluster, node)).length === 0;
    return prune(pool, open, sorted(open.length === 0 ? pool.children : pool.children.filter(matches), order));
  };
  return tree.flatMap((cloud) => {
    const inCloud = without(words, cloud.summary.name);
    const clusters = cloud.children.flatMap((cluster) => {
      const inCluster = without(inCloud, cluster.cluster);
      const children = cluster.children.flatMap((pool) => siftPool(pool, inCluster));
      const filesystems = cluster.filesystems.filter(
        ({ volume }) => without(inCluster, `${cluster.cluster}/${volume.name} ${volume.state ?? ''}`).length === 0,
      );
      return filesystems.length > 0
        ? [{ ...cluster, children, filesystems }]
        : prune({ ...cluster, filesystems }, inCluster, children);
    });
    return prune(cloud, inCloud, clusters);
  });
});

export function shownTree({ tree, filter, sort }: State): CloudItem[] {
  return sift(tree, filter, sort);
}

const flatten = lastOf((tree: CloudItem[], folded: ReadonlySet<string> | null): TreeItem[] => {
  const rows: TreeItem[] = [];
  const add = (item: TreeItem): void => {
    rows.push(item);
    if (item.kind === 'node') for (const volume of item.children) rows.push(volume);
    if (!isBranch(item) || folded?.has(item.key)) return;
    if (item.kind === 'cluster') rows.push(...item.filesystems);
    item.children.forEach(add);
  };
  tree.forEach(add);
  return rows;
});

const cells = lastOf((tree: CloudItem[]): TreeItem[] =>
  new Array<TreeItem>().concat(...poolsOf(tree).map((pool) => pool.children)),
);

/** What the cursor moves over: the tree's open rows, or the map's cells. A filter looks inside folds. */
export function rowsOf(state: State): TreeItem[] {
  const tree = shownTree(state);
  return state.view === 'map' ? cells(tree) : flatten(tree, state.filter === '' ? state.folded : null);
}

/** As `rowsOf` would be in the tree, with no fold and no filter. */
export function everyRow({ tree, sort }: State): TreeItem[] {
  return flatten(sift(tree, '', sort), null);
}

/** The cursor's place in `rowsOf`, or -1. */
export function cursorIndex(state: State): number {
  const rows = rowsOf(state);
  const { anchor, cursor } = state;
  const near = [anchor, anchor + 1, anchor - 1].find((index) => rows[index]?.key === cursor);
  return near ?? rows.findIndex((row) => row.key === cursor);
}

export function selected(state: State): TreeItem | undefined {
  return rowsOf(state)[cursorIndex(state)];
}

/** The marked items that still exist, whether or not they are on screen. */
export const markedItems = lastOf((tree: CloudItem[], marks: ReadonlySet<string>): TreeItem[] => {
  const found: TreeItem[] = [];
  const search = (item: TreeItem): void => {
    if (marks.has(item.key)) found.push(item);
    if (isBranch(item)) item.children.forEach(search);
  };
  if (marks.size > 0) tree.forEach(search);
  return found;
});
