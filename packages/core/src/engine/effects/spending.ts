import { asyncFlatMap } from '../../base/promises.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Effects } from '../../model/effects.ts';
import type { Member } from '../../model/grants.ts';
import { amountIn, type Estimate, exact, type Billable, type Item, type PriceOf, sumOf } from '../../model/money.ts';
import type { Plan } from '../../model/plan.ts';
import type { Cloud } from '../../model/template.ts';
import { type Holding, isClosing, type LedgerLine } from '../../model/usage.ts';
import { withCurrentCloud } from '../clouds.ts';
import { ceilingOf } from '../cost/ceiling.ts';
import { estimate } from '../cost/estimate.ts';
import { merged } from '../cost/items.ts';
import { vanishedAt } from '../cost/ledger/ledger.ts';
import { highestPricesOf, whyUnpriced } from '../cost/prices/lookup.ts';
import { awaitPrices } from '../cost/prices/wait.ts';
import { unsettledLaunches } from '../runner/settle.ts';
import type { CommandSession, Session } from '../session.ts';
import type { MemberSpending, PricedMachine } from './check/rights-facts.ts';

// What `max_hourly` is held against. It comes from the store alone, so that no other cluster's cloud is waited for.

/** A cluster, as far as it counts for a member. */
interface Share {
  cloud: Cloud;
  /** Null unless the member created it, and so answers for its policies too. */
  own: Cluster | null;
  /** What it may be billed for. There are two while an operation takes it from one to the other. */
  bills: Item[][];
}

/** Null if the plan raises neither its cluster's rate nor the most that its policies can make of that. */
export async function spendingOf(
  session: CommandSession,
  member: Member,
  { cluster, destroys }: Plan,
  present: Cluster | null,
  { cost: { items } }: Effects,
): Promise<MemberSpending | null> {
  if (destroys) return null;
  const { cloud } = withCurrentCloud(cluster, session.config().clouds);
  const outlook = (priceOf: PriceOf): { after: Item[]; hourly: Estimate; added: Billable[]; rises: boolean } => {
    const before = present ? ceilingOf(present, items.before, priceOf) : { items: [], hourly: sumOf([]) };
    const after = ceilingOf(cluster, items.after, priceOf);
    const added = [...addedBillables(items.before, items.after), ...addedBillables(before.items, after.items)];
    const rises =
      exceeds(after.hourly, before.hourly) ||
      exceeds(estimate(items.after, priceOf), estimate(items.before, priceOf)) ||
      added.some((billable) => billable.kind === 'machine' && !priceOf(billable));
    return { after: after.items, hourly: after.hourly, added, rises };
  };
  const first = outlook(await highestPricesOf(session, cloud));
  if (first.added.length === 0 && !first.rises) return null;

  const shares = await sharesOf(session, member, cluster);
  await Promise.all([{ cloud, own: cluster, bills: [items.after] }, ...shares].map((one) => awaitShare(session, one)));
  const priceOf = await highestPricesOf(session, cloud);
  const { after, hourly, rises } = outlook(priceOf);
  if (!rises) return null;
  const others = await Promise.all(shares.map((share) => priced(session, share)));
  const machines = after.flatMap(({ good: billable }) => (billable.kind === 'machine' ? billable : []));
  return {
    here: hourly,
    elsewhere: sumOf(others.map((other) => other.hourly)),
    machines: machinesAmong(after, cloud, priceOf),
    otherMachines: others.flatMap((other) => other.machines),
    whyUnpriced: await whyUnpriced(session, cloud, machines),
  };
}

function addedBillables(before: readonly Item[], after: readonly Item[]): Billable[] {
  const signed = (items: readonly Item[], sign: number): Item[] =>
    items.map(({ good: billable, count }) => ({ good: billable, pool: null, count: count * sign }));
  return merged([...signed(after, 1), ...signed(before, -1)]).flatMap(({ good: billable, count }) =>
    count > 0 ? billable : [],
  );
}

function exceeds(one: Estimate, other: Estimate): boolean {
  return one.known.some((sum) => exact(sum.amount) > exact(amountIn(other, sum.currency)));
}

function machinesAmong(items: readonly Item[], { name }: Cloud, priceOf: PriceOf): PricedMachine[] {
  return items.flatMap(({ good: billable }) =>
    billable.kind === 'machine' ? { cloud: name, type: billable.type, price: priceOf(billable) } : [],
  );
}

function sharesOf(session: CommandSession, member: Member, changed: Cluster): Promise<Share[]> {
  const { store } = session;
  const { clouds } = session.config();
  const isTheirs = (actor: string): boolean => member.idOf(actor) === member.id;
  const lastLine = async (id: string): Promise<LedgerLine[]> =>
    (await store.ledgers.read(id)).lines.filter((line) => !isClosing(line));
  const itemsIn = (holdings: Holding[]): Item[] =>
    holdings.map(({ good: billable, pool, count }) => ({ good: billable, pool, count }));

  return asyncFlatMap(session.snapshot.clusters.keys(), async (name): Promise<Share[]> => {
    const record = session.snapshot.clusters.inspect(name)?.record;
    if (record?.id === changed.id) return [];
    // The machines of a damaged record are billed all the same.
    if (!record)
      return (await asyncFlatMap(await store.ledgers.ids(), lastLine))
        .filter((line) => line.name === name)
        .map((line) => ({
          cloud: withCurrentCloud(line, clouds).cloud,
          own: null,
          bills: [itemsIn(line.holdings.filter(({ actor }) => isTheirs(actor)))],
        }));

    const cluster = withCurrentCloud(record, clouds);
    const [line] = await lastLine(cluster.id);
    // Until a runner has confirmed that they are gone, an empty listing may only have hidden them.
    const vanished = line && cluster.populated ? await vanishedAt(store, cluster.id, line) : [];
    const holdings = [...(line?.holdings ?? []), ...vanished];
    const pending = await pendingBill(session, cluster, line);
    if (isTheirs(cluster.createdBy))
      return [{ cloud: cluster.cloud, own: cluster, bills: [itemsIn(holdings), pending?.items ?? []] }];
    const theirs = itemsIn(holdings.filter(({ actor }) => isTheirs(actor)));
    const others = itemsIn(holdings.filter(({ actor }) => !isTheirs(actor)));
    const rest = merged([...(pending?.items ?? []), ...others.map((item) => ({ ...item, count: -item.count }))]);
    const bills = [theirs, pending?.actors.some(isTheirs) ? rest.filter(({ count }) => count > 0) : []];
    return [{ cloud: cluster.cloud, own: null, bills }];
  });
}

/** What an operation will leave, while the ledger cannot know: it is running, or it may have left machines unseen and nothing has looked since. */
async function pendingBill(
  { store }: Session,
  { lastOperation }: Cluster,
  line: LedgerLine | undefined,
): Promise<{ items: Item[]; actors: string[] } | null> {
  const operation = await store.operation(lastOperation);
  if (!operation) return null;
  const { id, state, endedAt, actor, startedBy } = operation;
  const leftUnseen = async (): Promise<boolean> =>
    state === 'interrupted' || (state !== 'succeeded' && unsettledLaunches(await store.entriesOf(id)).length > 0);
  const isPending = state === 'running' || ((line?.at ?? 0) <= (endedAt ?? 0) && (await leftUnseen()));
  const effects = isPending ? (await store.plans.inspect(id))?.record?.effects : undefined;
  return effects ? { items: effects.cost.items.after, actors: [actor, startedBy] } : null;
}

async function priced(
  session: Session,
  { cloud, own, bills }: Share,
): Promise<{ hourly: Estimate; machines: PricedMachine[] }> {
  const priceOf = await highestPricesOf(session, cloud);
  const cases = bills.map((items) =>
    own ? ceilingOf(own, items, priceOf) : { items, hourly: estimate(items, priceOf) },
  );
  return {
    hourly: cases.reduce((most, { hourly }) => (exceeds(hourly, most) ? hourly : most), sumOf([])),
    machines: cases.flatMap(({ items }) => machinesAmong(items, cloud, priceOf)),
  };
}

/** The most expensive of a pool's sizes is known only once each has its price, and each round sends for the next that has none. */
async function awaitShare(session: Session, { cloud, own, bills }: Share): Promise<void> {
  const asked = new Set<string>();
  for (;;) {
    const priceOf = await highestPricesOf(session, cloud);
    const billables = bills
      .flatMap((items) => (own ? ceilingOf(own, items, priceOf).items : items))
      .flatMap(({ good: billable }) => (priceOf(billable) || asked.has(JSON.stringify(billable)) ? [] : billable));
    if (billables.length === 0) return;
    for (const billable of billables) asked.add(JSON.stringify(billable));
    await awaitPrices(session, cloud, billables);
  }
}
