import { setTimeout } from 'node:timers/promises';
import { messageOf } from '../../../base/errors.ts';
import { asyncFlatMap } from '../../../base/promises.ts';
import { formatDuration, listed, plural } from '../../../base/wording.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Cloud } from '../../../model/template.ts';
import { isClosing, type LedgerLine } from '../../../model/usage.ts';
import { requireSurveyed, withCurrentCloud } from '../../clouds.ts';
import type { CommandSession, Session } from '../../session.ts';
import type { Site } from '../../watch/survey.ts';
import { type Period, type BillingInterval, billingIntervalsOf } from './billing-intervals.ts';
import { type FormerCluster, formerClusters, leftFilesystems, recordKept, wasIn } from './kept.ts';
import { noteUsage } from './ledger.ts';

const listingLimitMs = 8000;

/** What the ledger says of one cluster in a period. */
export interface Account {
  id: string;
  /** The last that it had. */
  name: string;
  /** As the config has it now, if it still does. */
  cloud: Cloud;
  /** `lost` if its record has gone and its ledger does not say when. */
  ending: { event: 'destroyed' | 'forgotten' | 'lost'; at: number } | null;
  /** Of a destroyed one that left volumes. They are `lost` if no cloud of the config could list them. */
  keptVolumes: 'billed' | 'lost' | null;
  /** When it was first seen, if it was there before and that is within the period. */
  countedFrom: number | null;
  /** The part of the period that it has been there for, if it has a record but no line that can be read. */
  unseen: Period | null;
  intervals: BillingInterval[];
}

function stale(subjects: readonly { name: string }[], cloud: Cloud, why: string): string {
  const names = listed([...new Set(subjects.map(({ name }) => name))]);
  return `${names}: estimated from the last known state, because ${cloud.name} could not be listed. ${why}`;
}

/** The warnings of `list`, or one for all its subjects if it fails or takes long. */
function inTime(subjects: readonly { name: string }[], cloud: Cloud, list: () => Promise<string[]>): Promise<string[]> {
  const over = new AbortController();
  // Not the session's clock, which if simulated would run out while a call is in flight.
  const late = setTimeout(listingLimitMs, null, { signal: over.signal }).then(() => {
    throw new Error(`It did not answer within ${formatDuration(listingLimitMs)}.`);
  });
  return Promise.race([list(), late])
    .catch((error: unknown) => [stale(subjects, cloud, messageOf(error))])
    .finally(() => over.abort());
}

/** Brings the ledgers of a site's clusters up to date. Returns warnings, and never waits long. */
export function catchUp(session: Session, { cloud, clusters }: Site): Promise<string[]> {
  return inTime(clusters, cloud, async () => {
    const listedAt = session.clock.now();
    const survey = await session.clouds.survey(cloud, clusters.length === 1 ? clusters[0] : undefined, clusters);
    return asyncFlatMap(clusters, async (cluster) => {
      try {
        requireSurveyed(cluster, survey);
        await noteUsage(session, cluster, survey, listedAt);
        return [];
      } catch (error) {
        return [stale([cluster], cloud, messageOf(error))];
      }
    });
  });
}

/** As `catchUp`, for the volumes that those of these former clusters left that were in the cloud. */
export async function catchUpKept(session: Session, cloud: Cloud, all: readonly FormerCluster[]): Promise<string[]> {
  const formers = all.filter((former) => wasIn(former, cloud));
  if (formers.length === 0) return [];
  return inTime(formers, cloud, async () => {
    const listedAt = session.clock.now();
    const account = await (await session.clouds.open(cloud)).identify();
    const hasFilesystems = formers.some(leftFilesystems);
    const volumes = await (await session.clouds.volumes(cloud, hasFilesystems)).list();
    return asyncFlatMap(formers, async (former) =>
      (await recordKept(session, former, { cloud, account, volumes, hasFilesystems, listedAt }))
        ? []
        : [stale([former], cloud, 'Its volumes were left in another account than that of these credentials.')],
    );
  });
}

export interface Accounts {
  accounts: Account[];
  /** A sentence for each ledger that could not be read in full. */
  problems: string[];
  /** False if one could not be read at all. */
  isWhole: boolean;
}

/** Of every cluster that is meant, past or present, even one that was billed nothing in the period. */
export async function readAccounts(
  session: CommandSession,
  records: readonly Cluster[],
  isMeant: (name: string) => boolean,
  period: Period,
): Promise<Accounts> {
  const { ledgers } = session.store;
  const { clouds } = session.config();
  const accounts: Account[] = [];
  const problems: string[] = [];
  let isWhole = true;
  const recorded = new Map(records.map((record) => [record.id, record]));
  const formers = await formerClusters(session.store);
  const followed = new Set(
    formers.flatMap((former) => (clouds.some((cloud) => wasIn(former, cloud)) ? former.id : [])),
  );
  for (const id of new Set([...recorded.keys(), ...(await ledgers.ids())])) {
    const record = recorded.get(id);
    const { lines, damaged, fault } = await readLedger(session, id, period, isMeant);
    const last = lines.at(-1);
    const known = record ?? (last && withCurrentCloud(last, clouds));
    if (known && !isMeant(known.name)) continue;
    const whose = known ? `${known.name}: ` : '';
    if (fault !== null) problems.push(whose + fault);
    isWhole &&= fault === null;
    if (damaged > 0)
      problems.push(
        `${whose}${plural(damaged, 'line')} of ${ledgers.locate(id)} could not be read, so its totals may be wrong.`,
      );
    if (!known) continue;
    const isRecorded = record !== undefined || hasDamagedRecord(session, known.name);
    const found = lines.find(({ event, at }) => event === 'found' && at > period.since && at <= period.until);
    accounts.push({
      id,
      name: known.name,
      cloud: known.cloud,
      ending: last && !record ? endingOf(last, isRecorded) : null,
      keptVolumes:
        last?.event === 'destroyed' && last.holdings.length > 0 ? (followed.has(id) ? 'billed' : 'lost') : null,
      countedFrom: found?.at ?? null,
      unseen:
        record && !last && record.createdAt <= period.until
          ? { ...period, since: Math.max(period.since, record.createdAt) }
          : null,
      intervals: billingIntervalsOf(lines, period, isRecorded || (last?.event === 'destroyed' && followed.has(id))),
    });
  }
  return { accounts, problems, isWhole };
}

async function readLedger(
  { store: { ledgers } }: Session,
  id: string,
  { since }: Period,
  isMeant: (name: string) => boolean,
): Promise<{ lines: LedgerLine[]; damaged: number; fault: string | null }> {
  try {
    const end = await ledgers.read(id);
    const [last] = end.lines;
    return { ...(last && last.at > since && isMeant(last.name) ? await ledgers.read(id, since) : end), fault: null };
  } catch (error) {
    return { lines: [], damaged: 0, fault: messageOf(error) };
  }
}

function endingOf(last: LedgerLine, isRecorded: boolean): Account['ending'] {
  if (isClosing(last)) return { event: last.event, at: last.endedAt ?? last.at };
  return isRecorded ? null : { event: 'lost', at: last.at };
}

function hasDamagedRecord({ snapshot }: CommandSession, name: string): boolean {
  try {
    snapshot.clusters.get(name);
    return false;
  } catch {
    return true;
  }
}
