import * as z from 'zod';
import type { Cluster } from '../../model/cluster.ts';
import type { Collection } from '../../store/collection.ts';
import type { Store } from '../../store/store.ts';

const entrySchema = z.object({
  /** New at each launch, so that a namer can tell that there is more to do. */
  token: z.string(),
  failure: z.object({ count: z.int(), at: z.number(), message: z.string() }).optional(),
});
export type BacklogEntry = z.infer<typeof entrySchema>;

/** The clusters, by id, that may have machines without their own names. */
export function backlogOf(store: Store): Collection<BacklogEntry> {
  return store.collection('naming', 'backlog', entrySchema, { durability: 'quick' });
}

/** Null for a damaged entry too, since nothing may fail for a name. */
export async function backlogEntryOf(store: Store, { id }: Cluster): Promise<BacklogEntry | null> {
  return (await backlogOf(store).inspect(id))?.record ?? null;
}

/** The shared lock of whoever is writing a cluster's names. */
export function namingLockOf({ id }: Cluster): string {
  return `naming.${id}`;
}
