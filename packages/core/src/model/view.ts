import { defined } from '../base/defined.ts';
import { type Cluster, wantedIn } from './cluster.ts';
import { faultsOf, type FilesystemView, viewFilesystems } from './filesystem-view.ts';
import type { Inventory, NetworkStack } from './inventory.ts';
import { takesSetup } from './link.ts';
import { staleKeysOf } from './login-keys.ts';
import { type Rate, unlistedRate } from './money.ts';
import { formatNodes, nodeName } from './names.ts';
import { type Node, nodesOf, type NodeState, withTheirVolumes } from './node.ts';
import type { Plan } from './plan.ts';
import type { Autoscale, Lease } from './policy.ts';
import type { Schedule } from './schedule.ts';
import { needsSetup, type Pool, scheduleOf } from './template.ts';

export type ClusterState = 'ready' | 'stopped' | 'changing' | 'destroying' | 'degraded' | 'failed' | 'unknown';

/** `due` means that some running node has never been set up, and null that the template needs no setup. */
export type SetupState = 'done' | 'due' | 'failed' | null;

export function setupStateOf({ template, readiness }: Cluster, nodes: readonly Node[]): SetupState {
  if (!needsSetup(template)) return null;
  if (!readiness) return 'due';
  if (readiness.failure !== null) return 'failed';
  const configured = new Set<string | null>(readiness.configured);
  const hosts = nodes.filter(({ pool, state, stray }) => state === 'running' && !stray && takesSetup(template, pool));
  return hosts.some(({ id }) => !configured.has(id)) ? 'due' : 'done';
}

export interface PoolView extends Pick<
  Pool,
  'name' | 'count' | 'min' | 'max' | 'image' | 'spot' | 'spotFallback' | 'zones' | 'reservation' | 'fabric'
> {
  size: string;
  schedule: Schedule | null;
  autoscale: Autoscale | null;
  repair?: true | undefined;
}

export interface ClusterView {
  /** A stack has machines but no pools, its `template` is a file, and its `network` is the stack itself. */
  kind: 'cluster' | 'stack';
  name: string;
  id: string;
  cloud: string;
  provider: string;
  template: string;
  /** False for one that only its tags tell of, and then `adoptWith` is the command that takes it into the store. */
  adopted: boolean;
  adoptWith: string | null;
  /** The writer that has taken a recorded cluster from this store. `adoptWith` then takes it back. */
  takenBy: { label: string; since: number | null } | null;
  state: ClusterState;
  reason: string | null;
  setup: SetupState;
  /** Unknown until whoever has the prices fills it in. */
  rate: Rate;
  /** The id of the operation that is running on it. */
  operation: string | null;
  lease: Lease | null;
  idleOffMs?: number | undefined;
  createdAt: number;
  createdBy: string;
  network: { id: string | null; state: NetworkStack['state'] | 'missing' | 'unknown'; range: string };
  pools: PoolView[];
  /** Absent if there are none. */
  filesystems?: FilesystemView[] | undefined;
  nodes: Node[];
}

export function poolsOf(cluster: Cluster): PoolView[] {
  return cluster.template.pools.map(
    ({ name, min, max, sizes, image, spot, autoscale, repair, spotFallback, zones, reservation, fabric }) => ({
      name,
      count: wantedIn(cluster, name),
      min,
      max,
      size: sizes.join(', '),
      image,
      spot,
      schedule: scheduleOf(cluster.template, name),
      autoscale: autoscale ?? null,
      ...defined({ repair, spotFallback, zones, reservation, fabric }),
    }),
  );
}

/** `inventory` is null if the cloud could not be listed, and `running` is the plan that is being applied, if any. */
export function viewCluster(
  cluster: Cluster,
  inventory: Inventory | null,
  running: Plan | null,
  knowsSetup = true,
): ClusterView {
  const { name, id, cloud, template, createdAt, createdBy } = cluster;
  const nodes = withTheirVolumes(nodesOf(cluster, inventory?.machines ?? []), inventory?.volumes);
  if (!inventory) for (const node of nodes) node.state = 'unknown';
  else if (running) allowForRunningPlan(nodes, running);
  for (const node of cluster.staleKeys ? nodes.filter(staleKeysOf(cluster)) : []) node.staleKeys = true;
  const stack = inventory?.networks.find((network) => network.clusterId === id);
  const range = template.network.kind === 'own' ? template.network.cidr : template.network.ids.join(', ');
  const setup = knowsSetup ? setupStateOf(cluster, nodes) : null;
  const kind = cluster.stack ? 'stack' : 'cluster';
  const filesystems = viewFilesystems(cluster, inventory, running);
  return {
    kind,
    name,
    id,
    cloud: cloud.name,
    provider: cloud.provider,
    template: cluster.stack ? (cluster.stack.file ?? 'unknown') : template.name,
    adopted: true,
    adoptWith: null,
    takenBy: null,
    ...(inventory
      ? withStaleKeys(
          withStorage(
            withSoftware(judge(kind, nodes, stack ?? borrowedNetwork(cluster), running), setup, cluster),
            filesystems,
          ),
          nodes,
        )
      : { state: 'unknown', reason: null }),
    setup,
    rate: unlistedRate,
    operation: running?.id ?? null,
    lease: null,
    ...(template.idleOffMs !== undefined && { idleOffMs: template.idleOffMs }),
    createdAt,
    createdBy,
    network: {
      id: stack?.id ?? null,
      state: stack?.state ?? (inventory ? 'missing' : 'unknown'),
      range: cluster.stack ? '' : range,
    },
    pools: poolsOf(cluster),
    ...(filesystems.length > 0 && { filesystems }),
    nodes: running?.destroys ? nodes.filter((node) => node.id !== null || !inventory) : nodes,
  };
}

/** A node that is about to be launched is not missing, and one that is being removed is no stray. */
function allowForRunningPlan(nodes: Node[], plan: Plan): void {
  const steps = plan.stages.flat();
  const coming = new Set(
    steps.flatMap((step) => (step.kind === 'launch' ? step.numbers.map((n) => nodeName(step.pool, n)) : [])),
  );
  const going = new Set(steps.flatMap((step) => (step.kind === 'remove' ? step.nodes.map((node) => node.id) : [])));
  for (const node of nodes) {
    if (node.id === null && coming.has(nodeName(node.pool, node.number)))
      Object.assign(node, { state: 'pending', reason: null });
    if (going.has(node.id)) node.stray = false;
  }
}

/** A cluster that was taken over with no way to grow has no network of Muster's, and lacks none. */
function borrowedNetwork({ adoptedFrom, template }: Cluster): Pick<NetworkStack, 'state' | 'reason'> | undefined {
  return adoptedFrom === 'machines' && template.network.kind === 'existing'
    ? { state: 'ready', reason: null }
    : undefined;
}

function judge(
  kind: ClusterView['kind'],
  nodes: Node[],
  stack: Pick<NetworkStack, 'state' | 'reason'> | undefined,
  running: Plan | null,
): Pick<ClusterView, 'state' | 'reason'> {
  if (running) return { state: running.destroys ? 'destroying' : 'changing', reason: running.command };
  const subject = kind === 'stack' ? 'It' : 'Its network';
  if (!stack)
    return { state: 'failed', reason: kind === 'stack' ? 'The cloud does not have it.' : 'It has no network.' };
  if (stack.state === 'failed') return { state: 'failed', reason: stack.reason ?? `${subject} failed.` };
  if (stack.state !== 'ready')
    return { state: stack.state === 'creating' ? 'changing' : 'destroying', reason: `${subject} is ${stack.state}.` };

  const count = (state: NodeState): number => nodes.filter((node) => node.state === state).length;
  const faults = {
    missing: count('missing'),
    failed: count('failed'),
    stray: nodes.filter((node) => node.stray).length,
  };
  const reason = Object.entries(faults)
    .flatMap(([word, number]) => (number > 0 ? [`${number} ${word}`] : []))
    .join(', ');
  if (reason) return { state: faults.missing + faults.failed === nodes.length ? 'failed' : 'degraded', reason };
  if (count('running') + count('stopped') < nodes.length) return { state: 'changing', reason: null };
  const billed = nodes.filter((node) => node.stillBilled).length;
  return {
    state: nodes.length > 0 && count('running') === 0 ? 'stopped' : 'ready',
    reason: billed > 0 ? `${billed} stopped but still billed` : stack.reason,
  };
}

/** A cluster whose setup failed is not ready. One whose setup was skipped is as ready as it was asked to be. */
function withSoftware(
  { state, reason }: Pick<ClusterView, 'state' | 'reason'>,
  setup: SetupState,
  { readiness }: Cluster,
): Pick<ClusterView, 'state' | 'reason'> {
  if ((state !== 'ready' && state !== 'degraded') || setup === 'done' || setup === null) return { state, reason };
  const both = [reason, readiness?.failure ?? 'not set up'].filter(Boolean).join(', ');
  return { state: setup === 'failed' ? 'degraded' : state, reason: both };
}

/** A cluster that is off stays `stopped`, so that whatever waits for that is not held up. */
function withStorage(
  { state, reason }: Pick<ClusterView, 'state' | 'reason'>,
  filesystems: readonly FilesystemView[],
): Pick<ClusterView, 'state' | 'reason'> {
  const faults = faultsOf(filesystems);
  if (faults.length === 0 || !['ready', 'degraded', 'stopped'].includes(state)) return { state, reason };
  return { state: state === 'stopped' ? state : 'degraded', reason: [reason, ...faults].filter(Boolean).join(', ') };
}

/** A node that runs with old keys may let a revoked one in. One that is off is only mentioned. */
function withStaleKeys(
  { state, reason }: Pick<ClusterView, 'state' | 'reason'>,
  nodes: readonly Node[],
): Pick<ClusterView, 'state' | 'reason'> {
  const stale = nodes.filter(({ staleKeys }) => staleKeys);
  if (stale.length === 0 || !['ready', 'degraded', 'stopped'].includes(state)) return { state, reason };
  return {
    state: stale.some((node) => node.state === 'running') ? 'degraded' : state,
    reason: [reason, `keys not updated on ${formatNodes(stale)}`].filter(Boolean).join(', '),
  };
}
