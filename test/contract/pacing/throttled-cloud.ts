import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openSession } from '../../../packages/core/src/app/session.ts';
import { MusterError } from '../../../packages/core/src/base/errors.ts';
import { VirtualClock } from '../../../packages/core/src/base/virtual-clock.ts';
import type { Batch, Outcome, PowerAction, Provider } from '../../../packages/core/src/cloud/contract.ts';
import { backlogEntryOf } from '../../../packages/core/src/engine/naming/backlog.ts';
import { nameMachines } from '../../../packages/core/src/engine/naming/name-machines.ts';
import type { StopReason } from '../../../packages/core/src/engine/runner/run-result.ts';
import { runPlan } from '../../../packages/core/src/engine/runner/runner.ts';
import { withSnapshot } from '../../../packages/core/src/engine/session.ts';
import { up } from '../../../packages/core/src/features/clusters/commands/up.ts';
import type { Cluster } from '../../../packages/core/src/model/cluster.ts';
import type { Machine } from '../../../packages/core/src/model/inventory.ts';
import type { StampedEntry } from '../../../packages/core/src/model/journal.ts';
import type { Step } from '../../../packages/core/src/model/plan.ts';
import { traits } from '../../../packages/core/src/providers/aws/traits.ts';
import { scratchFolder } from '../../support/scratch.ts';

export const bootMs = 30_000;
const callMs = 200;
const pageMs = 1000;

/** Size and refill each second. Written apart from the product's table, so that a slip in either shows as throttling. */
const published = {
  RunInstances: [5, 2],
  'RunInstances resources': [1000, 2],
  StartInstances: [5, 2],
  'StartInstances resources': [1000, 2],
  StopInstances: [50, 5],
  'StopInstances resources': [1000, 20],
  TerminateInstances: [100, 5],
  'TerminateInstances resources': [1000, 20],
  CreateTags: [100, 10],
  DescribeInstances: [100, 20],
};
type BucketName = keyof typeof published;

/** The least time in which an action's resource bucket lets so many nodes through, from full. */
export function leastMs(bucket: BucketName, nodes: number): number {
  const [size, refill] = published[bucket];
  return (Math.max(0, nodes - size) / refill) * 1000;
}

const throttled = { kind: 'throttled', message: 'RequestLimitExceeded.' } as const;

/** EC2's buckets around machines that take 30 s to boot, with the traits of the real provider. */
export class ThrottledCloud implements Provider {
  readonly traits = traits;
  readonly clock = new VirtualClock(0);
  readonly held = new Map<string, Machine>();
  throttles = 0;
  /** How long a new id is unknown to `CreateTags`. */
  tagLagMs = 0;
  soldOut = new Set<string>();
  readonly #levels = new Map<BucketName, { tokens: number; at: number }>();

  /** Takes from all of these buckets, or from none. */
  spend(costs: Partial<Record<BucketName, number>>): boolean {
    const at = this.clock.now();
    const after = (Object.entries(costs) as [BucketName, number][]).map(([name, cost]) => {
      const [size, refill] = published[name];
      const last = this.#levels.get(name) ?? { tokens: size, at };
      return { name, tokens: Math.min(size, last.tokens + ((at - last.at) * refill) / 1000) - cost };
    });
    const allowed = after.every(({ tokens }) => tokens > -1e-6);
    if (allowed) for (const { name, tokens } of after) this.#levels.set(name, { tokens, at });
    else this.throttles++;
    return allowed;
  }

  identify = async () => 'account';
  resolve = () => Promise.reject(new Error('The plan is made on the demo cloud.'));
  networks = async () => [];
  prepare = async () => undefined;
  tearDown = async () => undefined;

  async machines(): Promise<Machine[]> {
    const pages = Math.ceil(this.held.size / 1000);
    await this.#call({ DescribeInstances: pages }, true);
    for (const machine of this.held.values())
      if (machine.state === 'pending' && this.clock.now() >= machine.createdAt + bootMs)
        this.#alter(machine.id, { state: 'running' });
    const listing = [...this.held.values()];
    await this.clock.sleep(pages * pageMs);
    return listing;
  }

  async launch({ id: clusterId }: Cluster, { pool, type, numbers }: Batch): Promise<Outcome[]> {
    if (this.soldOut.has(type))
      return numbers.map(() => ({ status: 'rejected', fault: { kind: 'capacity', message: 'Sold out.' } }));
    const allowed = await this.#call({ RunInstances: 1, 'RunInstances resources': numbers.length });
    return numbers.map((number) => {
      if (!allowed) return { status: 'rejected', fault: throttled };
      const id = `i-${this.held.size}`;
      const blank = { reason: null, zone: null, privateIp: null, publicIp: null, labelled: numbers.length === 1 };
      this.held.set(id, { id, clusterId, pool, number, type, state: 'pending', createdAt: this.clock.now(), ...blank });
      return { status: 'accepted', id };
    });
  }

  power = (_: Cluster, ids: string[], action: PowerAction) =>
    action === 'off' ? this.#change('StopInstances', ids, 'stopped') : this.#change('StartInstances', ids, 'running');
  remove = (_: Cluster, ids: string[]) => this.#change('TerminateInstances', ids, 'gone');

  async label(_: Cluster, { id, createdAt }: Machine): Promise<void> {
    await this.#call({ CreateTags: 1 }, true);
    if (this.clock.now() < createdAt + this.tagLagMs) throw new MusterError('unavailable', `${id} is not known yet.`);
    this.#alter(id, { labelled: true });
  }

  /** Leaves earlier listings as they were. */
  #alter(id: string, changes: Partial<Machine>): void {
    this.held.set(id, { ...this.held.get(id)!, ...changes });
  }

  async #change(action: BucketName, ids: string[], state: Machine['state']): Promise<Outcome[]> {
    const allowed = await this.#call({ [action]: 1, [`${action} resources`]: ids.length });
    if (allowed) for (const id of ids) this.#alter(id, { state });
    return ids.map((id) => (allowed ? { status: 'accepted', id } : { status: 'rejected', fault: throttled }));
  }

  async #call(costs: Partial<Record<BucketName, number>>, throws = false): Promise<boolean> {
    const allowed = this.spend(costs);
    await this.clock.sleep(callMs);
    if (!allowed && throws) throw new MusterError(throttled.kind, throttled.message);
    return allowed;
  }
}

interface Trial {
  /** Each pool's count. All have the sizes `large` and then `medium`. */
  pools: Record<string, number>;
  /** In place of the steps of `up`. */
  steps?: Step[];
  cancelAfterMs?: number;
}

/** Plans `up`, and has the real runner apply it to this cloud. Naming follows, and is no part of `tookMs`. */
export async function runOn(cloud: ThrottledCloud, { pools, steps, cancelAfterMs }: Trial) {
  const { clock } = cloud;
  const home = scratchFolder();
  try {
    const file = join(home, 'muster.yaml');
    const sized = Object.entries(pools).map(([name, count]) => `${name}: {count: ${count}, size: [large, medium]}`);
    const lab = `{cloud: sim, image: i, network: {subnet: 10.0.0.0/17}, pools: {${sized.join()}}}`;
    writeFileSync(file, `{clouds: {sim: {provider: demo}}, templates: {lab: ${lab}}}`);
    const locations = { home, namedConfig: file, usualConfigs: [] };
    const session = openSession({ actor: 'test', runnerScript: '', locations });
    const { store } = session;
    const result = await up(await withSnapshot(session), { args: ['lab'], values: new Map(), switches: new Set() });
    if (result.kind !== 'proposals') throw new Error('up proposed nothing');
    const [{ plan }] = result.proposals;
    const cluster = { ...plan.cluster, account: await cloud.identify() };

    const journal: StampedEntry[] = [];
    const startedAt = clock.now();
    const cancelled: StopReason = { state: 'cancelled', message: 'cancelled.' };
    const verdict = await runPlan({
      hooks: await session.registry.hooks(),
      plan: { ...plan, stages: steps ? [steps] : plan.stages },
      cluster,
      provider: cloud,
      store,
      clock,
      history: [],
      record: (entry) => journal.push({ ...entry, at: clock.now() }),
      flush: async () => undefined,
      newToken: () => crypto.randomUUID(),
      stopRequested: cancelAfterMs ? clock.sleep(cancelAfterMs).then(() => cancelled) : new Promise(() => undefined),
    });
    const tookMs = clock.now() - startedAt;
    await store.clusters.put(cluster.name, cluster);
    await nameMachines({ store, clouds: { open: async () => cloud }, clock }, cluster);
    const namingMs = clock.now() - startedAt - tookMs;
    return { ...verdict, journal, tookMs, namingMs, backlog: await backlogEntryOf(store, cluster) };
  } finally {
    rmSync(home, { recursive: true });
  }
}
