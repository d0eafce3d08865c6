import type { Clock } from '../../base/clock.ts';
import { type Fault, messageOf, MusterError } from '../../base/errors.ts';
import { unlessAborted } from '../../base/promises.ts';
import type { Cluster } from '../../model/cluster.ts';
import { placeOf } from '../../model/names.ts';
import { nodesOf } from '../../model/node.ts';
import { hasStep } from '../../model/plan.ts';
import type { Store } from '../../store/store.ts';
import { type Clouds, requireAccount } from '../clouds.ts';
import { backOff } from '../runner/machine-poller.ts';
import { backlogEntryOf, backlogOf, namingLockOf } from './backlog.ts';
import { Labeller } from './labeller.ts';

const lockPatienceMs = 2000;
const checkEveryMs = 100;
const mostIdlePasses = 6;

/** Keeps the listing that a call rests on to about half a minute old, at EC2's rate. */
const mostInPass = 300;

export interface NamerDeps {
  store: Store;
  clouds: Pick<Clouds, 'open'>;
  clock: Clock;
}

/** Gives a cluster's machines their own names in the cloud's console, without the cluster's lock. The backlog gets the outcome. */
export async function nameMachines(deps: NamerDeps, cluster: Cluster): Promise<void> {
  const { store, clock } = deps;
  // Looked at first, since taking a lock would make a deleted store anew.
  if (!(await backlogEntryOf(store, cluster))) return;
  const lock = await store.lockShared(namingLockOf(cluster), lockPatienceMs);
  if (!lock) return;
  const stop = new AbortController();
  // So that a rename waits for the calls in flight alone, and not for a listing or a pause.
  const watch = setInterval(() => void currentRecord(store, cluster, stop).catch(() => undefined), checkEveryMs);
  try {
    await nameUntilDone(deps, cluster, stop);
  } catch (error) {
    if (stop.signal.aborted) return;
    await backlogOf(store).update(cluster.id, (entry) => {
      const failure = { count: (entry?.failure?.count ?? 0) + 1, at: clock.now(), message: messageOf(error) };
      return entry && { ...entry, failure };
    });
  } finally {
    clearInterval(watch);
    await lock.release();
  }
}

async function nameUntilDone(deps: NamerDeps, cluster: Cluster, stop: AbortController): Promise<void> {
  const { store, clouds, clock } = deps;
  const { signal } = stop;
  const provider = await clouds.open(cluster.cloud);
  const requireCurrent = (): Promise<Cluster> => currentRecord(store, cluster, stop);
  const labeller = new Labeller({ cluster, provider, clock, signal, requireCurrent });
  requireAccount(cluster, await unlessAborted(provider.identify(), signal));
  for (let idlePasses = 0; ;) {
    if (idlePasses > 0) await clock.sleep(backOff(provider.traits.pollMs, idlePasses + 1), signal);
    const entry = await backlogEntryOf(store, cluster);
    if (!entry) return;
    const record = await requireCurrent();
    const machines = await unlessAborted(provider.machines(cluster), signal);
    const unnamed = machines.filter((machine) => labeller.needsName(machine));
    // A listing may be older than a rename.
    const aliases = new Map(record.wanted.map((node) => [placeOf(node), node.name]));
    const due = unnamed.filter((machine) => machine.alias === aliases.get(placeOf(machine))).slice(0, mostInPass);
    const faults = await labeller.label(due);
    idlePasses = faults.length < due.length ? 0 : idlePasses + 1;
    const isLastPass = idlePasses >= mostIdlePasses;
    if (labeller.isDenied) failWith(labeller.refusal);
    if (isLastPass) failWith(faults[0]);
    if (due.length > 0) continue;

    // The listing may be lagging, or a launch may be under way.
    if (unnamed.length > 0 || nodesOf(record, machines).some(({ id }) => id === null)) {
      if (!isLastPass) continue;
      if (await store.isRunning(record.lastOperation)) return;
    }
    failWith(labeller.refusal);
    if ((await backlogEntryOf(store, cluster))?.token === entry.token) return backlogOf(store).delete(cluster.id);
    idlePasses = 0;
  }
}

function failWith(fault: Fault | undefined): void {
  if (fault) throw new MusterError(fault.kind, fault.message);
}

/** Aborts `stop` and throws if the cluster is no longer this store's, is being destroyed, or has a rename running. */
async function currentRecord(store: Store, { id, name }: Cluster, stop: AbortController): Promise<Cluster> {
  const record = await store.clusters.get(name);
  if (record?.id === id && !record.destroying && !(await isRenaming(store, record)) && !stop.signal.aborted)
    return record;
  stop.abort();
  throw stop.signal.reason;
}

async function isRenaming(store: Store, { lastOperation }: Cluster): Promise<boolean> {
  if (lastOperation === null || !(await store.isClaimed(lastOperation))) return false;
  const plan = await store.plans.get(lastOperation);
  return plan !== null && hasStep(plan, 'rename') && (await store.isRunning(lastOperation));
}
