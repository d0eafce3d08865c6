import * as z from 'zod';
import type { Cluster } from '../../../model/cluster.ts';
import type { Cloud } from '../../../model/template.ts';
import { recordOf } from '../../../model/unmanaged-cluster.ts';
import { isOwnVolume, type Volume } from '../../../model/volume.ts';
import type { Collection } from '../../../store/collection.ts';
import type { Store } from '../../../store/store.ts';
import { describePlace } from '../../clouds.ts';
import { pricesOf } from '../prices/lookup.ts';
import { type LedgerDeps, quietly, timeAfter } from './ledger.ts';
import { nextUsage } from './usage.ts';

// A destroyed cluster's ledger goes on for as long as its volumes do. A note tells which cloud to ask about them.

const formerSchema = z.object({
  id: z.string(),
  name: z.string(),
  cloud: z.string(),
  place: z.string(),
  account: z.string(),
  createdBy: z.string(),
  hasFilesystems: z.literal(true).optional(),
});

/** A cluster that is gone, and may have left volumes. */
export type FormerCluster = z.infer<typeof formerSchema>;

function notes(store: Store): Collection<FormerCluster> {
  return store.collection('volumes', 'kept', formerSchema, { durability: 'quick' });
}

/** A note that cannot be read is as good as none: `cost --waste` writes it again. */
export async function formerClusters(store: Store): Promise<FormerCluster[]> {
  try {
    return (await notes(store).snapshot()).intact();
  } catch {
    return [];
  }
}

export function wasIn(former: FormerCluster, cloud: Cloud): boolean {
  return former.cloud === cloud.name && former.place === describePlace(cloud);
}

export function leftFilesystems({ hasFilesystems }: FormerCluster): boolean {
  return hasFilesystems === true;
}

export function formerOf(
  cluster: Pick<Cluster, 'id' | 'name' | 'cloud' | 'account' | 'createdBy'>,
  hasFilesystems: boolean,
): FormerCluster {
  const { id, name, cloud, account, createdBy } = cluster;
  return {
    id,
    name,
    cloud: cloud.name,
    place: describePlace(cloud),
    account,
    createdBy,
    ...(hasFilesystems && { hasFilesystems }),
  };
}

/** Has later commands look for its volumes. */
export function noteFormer(store: Store, former: FormerCluster): Promise<void> {
  return quietly(store, () => notes(store).put(former.id, former));
}

/** For one that turns out to be live after all. */
export function dropFormer(store: Store, id: string): Promise<void> {
  return quietly(store, () => notes(store).delete(id));
}

export interface VolumeListing {
  cloud: Cloud;
  account: string;
  volumes: readonly Volume[];
  /** Whether it asked for file systems too. */
  hasFilesystems: boolean;
  /** When it began. */
  listedAt: number;
}

/** Writes down what a listing shows of a former cluster's volumes. False if it cannot tell, being of another account. */
export async function recordKept(deps: LedgerDeps, former: FormerCluster, listing: VolumeListing): Promise<boolean> {
  const { store, clock } = deps;
  const { cloud, account, listedAt } = listing;
  const { id, name, createdBy } = former;
  // It would take the file systems for deleted.
  if (leftFilesystems(former) && !listing.hasFilesystems) return true;
  const volumes = listing.volumes.filter((volume) => isOwnVolume(volume, former));
  if (volumes.length === 0 && account !== former.account) return false;
  await quietly(store, async () => {
    const { lines, end } = await store.ledgers.read(id);
    const [last] = lines;
    if (last && last.at > listedAt && last.at <= clock.now()) return;
    const cluster = { ...recordOf({ id, name, machines: [], networks: [] }, cloud, account, null), createdBy };
    if (volumes.length > 0) {
      const now = formerOf(
        cluster,
        volumes.some(({ shared }) => shared),
      );
      const isSame = (noted: FormerCluster | null): boolean =>
        noted?.account === account && wasIn(noted, cloud) && noted.hasFilesystems === now.hasFilesystems;
      if (
        !isSame(
          await notes(store)
            .get(id)
            .catch(() => null),
        )
      )
        await notes(store).put(id, now);
    }
    if (last?.event === 'destroyed') {
      const change = nextUsage(cluster, last, { volumes }, null, await pricesOf(deps, cloud));
      const at = timeAfter(last, clock.now(), last.at);
      const ending = { event: last.event, endedAt: last.endedAt ?? last.at };
      if (change) await store.ledgers.append(id, [{ at, ...change.usage, untold: [], ...ending }], end);
    }
    if (volumes.length === 0) await notes(store).delete(id);
  });
  return true;
}
