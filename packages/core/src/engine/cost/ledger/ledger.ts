import { dayMs, minuteMs } from '../../../base/clock.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { type Inventory, machinesLeft } from '../../../model/inventory.ts';
import type { Estimate } from '../../../model/money.ts';
import { type Holding, isClosing, type LedgerLine } from '../../../model/usage.ts';
import type { Store } from '../../../store/store.ts';
import type { Session } from '../../session.ts';
import { pricesOf } from '../prices/lookup.ts';
import { startOfMonth } from './billing-intervals.ts';
import { spentIn } from './month.ts';
import { Claims } from './owners.ts';
import { type UsageChange, nextUsage, type PartialInventory } from './usage.ts';

// Nothing here throws. A line that cannot be written is made up for by the next listing, which is compared with the file.

export type LedgerDeps = Pick<Session, 'store' | 'clock'>;

/** A line that is further ahead of the clock than this was written while the clock was wrong. */
const largestStepBackMs = dayMs;
const clocksDifferMs = 5 * minuteMs;

/**
 * For anyone but a runner: writes down what a listing shows, if that is new. `cluster` is the record as it was read
 * before the listing, which began at `listedAt`.
 */
export function noteUsage(deps: LedgerDeps, cluster: Cluster, inventory: Inventory, listedAt: number): Promise<void> {
  const { store, clock } = deps;
  return quietly(store, async () => {
    const { lines, end } = await store.ledgers.read(cluster.id);
    const [last] = lines;
    if (last && (last.event === 'destroyed' || (last.at > listedAt && last.at <= clock.now()))) return;
    const open = last && !isClosing(last) ? last : undefined;
    const priceOf = await pricesOf(deps, cluster.cloud);
    if (!nextUsage(cluster, open, inventory, null, priceOf)) return;

    const record = await store.clusters.get(cluster.name);
    if (record?.id !== cluster.id || record.lastOperation !== cluster.lastOperation) return;
    const journal = record.lastOperation === null ? null : store.journalReader(record.lastOperation);
    const operation = await journal?.read();
    if (operation?.state === 'running') return;
    const endedAt = operation?.endedAt ?? 0;
    if (endedAt > listedAt && endedAt <= clock.now()) return;

    // The cloud carries on with what it had accepted from a runner that was stopped or killed.
    const claims = journal && operation ? new Claims(journal.entries, operation.actor) : null;
    const change = nextUsage(cluster, open, inventory, claims, priceOf);
    if (!change) return;
    const at = dateOf(change, last, clock.now(), cluster);
    const corrections = await correctionsOf(store, cluster, open, inventory);
    await store.ledgers.append(
      cluster.id,
      [...corrections, { at, ...change.usage, event: open ? undefined : 'found' }],
      end,
    );
  });
}

/** For the holder of the cluster's lock, whose listings are the newest there are. */
export function recordUsage(
  deps: LedgerDeps,
  cluster: Cluster,
  observed: PartialInventory,
  claims: Claims,
): Promise<void> {
  const { store, clock } = deps;
  return quietly(store, async () => {
    const [last] = (await store.ledgers.read(cluster.id)).lines;
    if (last?.event === 'destroyed') return;
    const open = last && !isClosing(last) ? last : undefined;
    const change = nextUsage(cluster, open, observed, claims, await pricesOf(deps, cluster.cloud));
    // An operation on an image has a cluster only in name.
    if (!change || (await store.clusters.get(cluster.name))?.id !== cluster.id) return;
    const wasThere = last !== undefined || cluster.populated === true || (cluster.unclaimed?.length ?? 0) > 0;
    const at = dateOf(change, last, clock.now(), cluster);
    const corrections = await correctionsOf(store, cluster, open, observed);
    await store.ledgers.append(cluster.id, [
      ...corrections,
      { at, ...change.usage, event: !open && wasThere ? 'found' : undefined },
    ]);
  });
}

/** Ends the count of a cluster whose record has gone. With no id, as of a damaged record, it goes by the name. */
export function closeLedger(
  { store, clock }: LedgerDeps,
  { id, name }: { id?: string | undefined; name: string },
  event: 'destroyed' | 'forgotten',
): Promise<void> {
  return quietly(store, async () => {
    for (const each of id === undefined ? await store.ledgers.ids() : [id]) {
      const [last] = (await store.ledgers.read(each)).lines;
      if (!last || isClosing(last) || (id === undefined && last.name !== name)) continue;
      const at = timeAfter(last, clock.now(), last.at - largestStepBackMs);
      await store.ledgers.append(each, [
        { ...last, at, holdings: [], untold: [], owners: [], event, earlierCloudTags: undefined },
      ]);
    }
  });
}

/** In this calendar month. It reads no older lines. */
export async function spentThisMonth(deps: LedgerDeps, cluster: Cluster): Promise<Estimate> {
  const until = deps.clock.now();
  try {
    return await spentIn(
      deps.store,
      cluster.id,
      { since: startOfMonth(until), until },
      await pricesOf(deps, cluster.cloud),
    );
  } catch {
    return { known: [], unknown: ['past spending'] };
  }
}

/**
 * If the last line has no machines, yet machines older than it are listed now, it came from a briefly empty listing.
 * Returns a line with the same timestamp that puts them back.
 */
async function correctionsOf(
  store: Store,
  cluster: Cluster,
  open: LedgerLine | undefined,
  { machines = [] }: PartialInventory,
): Promise<LedgerLine[]> {
  if (!open || !machinesLeft(cluster, machines).some(({ createdAt }) => createdAt < open.at)) return [];
  const hidden = await vanishedAt(store, cluster.id, open);
  return hidden.length > 0 ? [{ ...open, holdings: [...open.holdings, ...hidden], event: undefined }] : [];
}

/** If a line has no machines, those of the line before it. */
export async function vanishedAt(store: Store, id: string, line: LedgerLine): Promise<Holding[]> {
  const ofMachines = ({ holdings }: LedgerLine): Holding[] => holdings.filter(({ from }) => from === 'machines');
  if (ofMachines(line).length > 0) return [];
  const { lines } = await store.ledgers.read(id, line.at - 1);
  return lines.map(ofMachines).findLast((holdings) => holdings.length > 0) ?? [];
}

/** Machines that nobody saw start, as a stack's or a killed runner's, count from when their cloud made them. */
function dateOf({ newcomers }: UsageChange, last: LedgerLine | undefined, now: number, cluster: Cluster): number {
  const madeAt = newcomers.reduce((latest, { createdAt }) => Math.max(latest, createdAt), 0);
  const lineTime = timeAfter(last, now, cluster.createdAt);
  if (!last || isClosing(last) || madeAt === 0) return lineTime;
  // The cloud's clock agrees with this one, so the last line's was ahead.
  if (last.at > now && Math.abs(madeAt - now) <= clocksDifferMs) return now;
  return Math.min(lineTime, Math.max(last.at, madeAt));
}

/** A clock that steps back does not undo what has been counted. */
export function timeAfter(last: LedgerLine | undefined, now: number, earliest: number): number {
  if (!last || last.at <= now) return now;
  return last.at - now > largestStepBackMs && now >= earliest ? now : last.at;
}

/** An estimate is not worth failing a command for. */
export function quietly(store: Store, work: () => Promise<void>): Promise<void> {
  return store.ledgers.inTurn(work).catch(() => undefined);
}
