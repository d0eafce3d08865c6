import {
  clusterFields,
  fields,
  filesystemFields,
  formatAge,
  type Job,
  nodeFields,
  paragraph,
  policyFields,
  poolTable,
  spaced,
  span,
  volumeFields,
} from '@muster/core';
import { selectedJob } from '../state/jobs.ts';
import { troubleOf } from '../state/problems.ts';
import { selected } from '../state/rows.ts';
import type { State } from '../state/state.ts';
import { type Branch, clusterOf, type NodeItem, poolsUnder, type TreeItem } from '../state/tree.ts';
import { dataAge, minuteOf } from './ages.ts';
import { jobDetails } from './jobs-pane.tsx';
import { countdownAt } from './lease.ts';
import { priceOfMachine, priceOfKeptVolumes, priceOfPool } from './rates.ts';
import { describeJobs } from './summaries.ts';
import { plainText } from './text.ts';
import { badge, styled, type StyledLine, shownState, type symbols } from './theme.ts';
import { tunnelDetails } from './tunnels.ts';
import { describeUse, useOf } from './use.ts';

type Field = Parameters<typeof fields>[0][number];

/** All that is known of the selection. */
export function detailsOf(state: State): StyledLine[] {
  const job = selectedJob(state);
  if (job) return jobDetails(job, state.now);
  const item = state.view === 'jobs' ? undefined : selected(state);
  if (!item) return [[styled('Nothing is selected.', 'faint')]];
  if (item.kind === 'node') return [...troubleLines(state, item), ...nodeDetails(state, item)];
  if (item.kind === 'volume')
    return 'mount' in item.volume
      ? filesystemFields(item.cluster, item.volume)
      : volumeFields(item.cluster, item.volume);
  return [...troubleLines(state, item), ...describe(item, state), [], ...stateCounts(item)];
}

/** First, so that it is in sight on the smallest screen. */
function troubleLines({ readonly }: State, item: TreeItem): StyledLine[] {
  const trouble = troubleOf(item, readonly);
  if (!trouble) return [];
  return [
    ...paragraph(trouble.reason, trouble.isFault ? 'bad' : 'busy'),
    ...(trouble.next ? paragraph(trouble.next) : []),
    [],
  ];
}

function useField(state: State, item: TreeItem): Field {
  const use = describeUse(useOf(state, item));
  return ['use', use && plainText(use)];
}

function briefly({ id, name, user }: Job): string {
  return `${id}${id.endsWith(name) ? '' : ` ${name}`}${user === null ? '' : ` (${user})`}`;
}

/** From what the worker sends of the one node in focus. */
function activityFields(state: State, item: NodeItem, clusterId: string): Field[] {
  const { detail, use, now } = state;
  const own = detail?.clusterId === clusterId && detail.node === item.node.name ? detail : null;
  const reading = own?.reading;
  const isUnknown = useOf(state, item).figures === 'unknown' && item.node.problem?.kind !== 'silent';
  const why =
    reading && ('fault' in reading ? reading.fault.message : `Last read ${formatAge(now - reading.asOf)} ago.`);
  const counts = describeJobs(use.get(clusterId));
  const more = own && own.jobCount > own.jobs.length ? ` and ${own.jobCount - own.jobs.length} more` : '';
  const jobs = !own ? '' : own.jobCount === 0 ? 'none' : own.jobs.map(briefly).join(', ') + more;
  return [
    isUnknown && why ? ['use', `unknown. ${why}`] : useField(state, item),
    ['jobs', counts && (counts.tone === 'faint' ? span(counts.text, 'faint') : jobs)],
  ];
}

function nodeDetails(state: State, item: NodeItem): StyledLine[] {
  const { node } = item;
  const cluster = clusterOf(state.tree, item);
  // A problem's reason has been given above.
  const reason = node.reason === node.problem?.reason ? null : node.reason;
  return nodeFields(item.cluster, { ...node, reason }, minuteOf(state.now), [
    ['price', cluster ? priceOfMachine(cluster.summary, node) : null],
    ...(cluster && node.state === 'running' && !node.stray ? activityFields(state, item, cluster.key) : []),
    ['image', node.image ?? node.imageId ?? null],
    ['tags', node.tags ?? null],
  ]);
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
        ['kept volumes', priceOfKeptVolumes(state, name)],
        ['data', dataAge(item.summary, now)],
      ]);
      return spaced(facts, ...faults.slice(1).map(({ message }) => paragraph(message, 'bad')));
    }
    case 'cluster': {
      const use = state.use.get(item.key);
      const jobs = use?.jobs && 'fault' in use.jobs ? `unknown. ${use.jobs.fault.message}` : describeJobs(use)?.text;
      return spaced(
        clusterFields(item.summary, countdownAt(item.summary.lease, now)),
        fields([useField(state, item), ['jobs', jobs ?? null]]),
        poolTable(item.summary.pools),
        tunnelDetails(state, item.cluster),
      );
    }
    case 'pool': {
      const cluster = clusterOf(state.tree, item)?.summary;
      const { count = null, min = null, max = null, size = null, image = null } = item.spec ?? {};
      return fields([
        ['pool', `${item.cluster}/${item.name}`],
        ['count', count],
        ['min', min],
        ['max', max],
        ['size', size],
        ['spot', item.spec ? (item.spec.spotFallback ? 'preferred' : item.spec.spot ? 'yes' : 'no') : null],
        ['price', cluster ? priceOfPool(cluster, item.name) : null],
        useField(state, item),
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
