import type { Cluster } from '../../model/cluster.ts';
import { printable } from '../../model/wording.ts';
import { type Server, taggedSchema } from './replies.ts';
import type { Session } from './session.ts';
import { listOwned } from './tags.ts';

/** The call that makes a server cannot tag its volumes. The tags only help to find them later, so a failure fails no node. */
export async function tagBulkVolumes(session: Session, { volumes, tags }: Server): Promise<void> {
  const bulk = volumes.flatMap(({ type, uuid }) => (type === 'bulk' && uuid) || []);
  await Promise.allSettled(bulk.map((uuid) => session.send('PATCH', `volumes/${uuid}`, { tags })));
}

/** Undefined if the cluster leaves none. */
export async function describeLeftVolumes(session: Session, cluster: Cluster): Promise<string | undefined> {
  const left = await listOwned(session, 'volumes', taggedSchema, cluster.id);
  if (left.length === 0) return undefined;
  const names = left.map(({ name, uuid }) => `${name} (${uuid})`).join(', ');
  return printable(`These volumes are kept, and billed until you delete them in the control panel: ${names}.`);
}
