import type { Session, Collection } from '@muster/core';
import * as z from 'zod';

/** A notice that has been posted. It is in the store, so that a restart does not post it again. */
const postedNoticeSchema = z.object({
  cluster: z.string(),
  clusterId: z.string(),
  channel: z.string(),
  ts: z.string(),
  /** Its readers may not all see the cluster, so no edit names it either. */
  masked: z.boolean().optional(),
  /** When a tick last gave it, to within an hour. */
  heldAt: z.number(),
  /** For as long as it warns of a lease's end: that end, and what its Extend button adds, if it has one. */
  offer: z.object({ endsAt: z.number(), time: z.string().nullable() }).optional(),
});
export type PostedNotice = z.infer<typeof postedNoticeSchema>;

export function postedNotices({ store }: Session): Collection<PostedNotice> {
  return store.collection('slack', 'notices', postedNoticeSchema);
}
