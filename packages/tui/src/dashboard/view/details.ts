import {
  clusterFields,
  fields,
  nodeFields,
  paragraph,
  policyFields,
  poolTable,
  spaced,
  volumeFields,
} from '@muster/core';
import { selected } from '../state/rows.ts';
import type { State } from '../state/state.ts';
import { type Branch, type NodeItem, poolsUnder } from '../state/tree.ts';
import { dataAge, minuteOf } from './ages.ts';
import { countdownAt } from './lease.ts';
import { badge, styled, type StyledLine, shownState, type symbols } from './theme.ts';
import { tunnelDetails } from './tunnels.ts';

/** All that is known of the selection. */
export function detailsOf(state: State): StyledLine[] {
  const item = selected(state);
  if (!item) return [[styled('Nothing is selected.', 'faint')]];
  if (item.kind === 'node') return nodeFields(item.cluster, item.node, minuteOf(state.now));
  if (item.kind === 'volume') return volumeFields(item.cluster, item.volume);
  return [...describe(item, state), [], ...stateCounts(item)];
}

function describe(item: Branch, state: State): StyledLine[] {
  const { now } = state;
  switch (item.kind) {
    case 'cloud': {
      const { name, provider, place, clusters, faults } = item.summary;
      const facts = fields([
        ['cloud', { text: name, tone: 'strong' }],
        ['provider', provider],
        ['place', place],
        ['clusters', clusters.length],
        ['data', dataAge(item.summary, now)],
      ]);
      return spaced(facts, ...faults.map(({ message }) => paragraph(message, 'bad')));
    }
    case 'cluster':
      return spaced(
        clusterFields(item.summary, countdownAt(item.summary.lease, now)),
        poolTable(item.summary.pools),
        tunnelDetails(state, item.cluster),
      );
    case 'pool': {
      const { count = null, min = null, max = null, size = null, image = null } = item.spec ?? {};
      return fields([
        ['pool', `${item.cluster}/${item.name}`],
        ['count', count],
        ['min', min],
        ['max', max],
        ['size', size],
        ['image', image],
        ...policyFields(item.spec ? [item.spec] : []),
      ]);
    }
  }
}

type Counts = Map<keyof typeof symbols, number>;

// A pool's nodes are counted when they change, not at each key.
const counted = new WeakMap<NodeItem[], Counts>();

function countsOf(nodes: NodeItem[]): Counts {
  const known = counted.get(nodes);
  if (known) return known;
  const counts: Counts = new Map();
  for (const { node } of nodes) counts.set(shownState(node), (counts.get(shownState(node)) ?? 0) + 1);
  counted.set(nodes, counts);
  return counts;
}

function stateCounts(item: Branch): StyledLine[] {
  const counts: Counts = new Map();
  for (const { children } of poolsUnder(item))
    for (const [name, count] of countsOf(children)) counts.set(name, (counts.get(name) ?? 0) + count);
  return [...counts]
    .toSorted(([a], [b]) => a.localeCompare(b))
    .map(([name, count]) => [styled(`${String(count).padStart(5)}  `), badge(name)]);
}
