import * as z from 'zod';
import { MusterError } from '../../../base/errors.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Backup, Volume } from '../../../model/volume.ts';
import type { OpenStackSession } from '../session.ts';
import { backupPath, settledBackup } from './backups.ts';
import { relabel } from './change.ts';
import { failureTo } from './failure.ts';
import { settled } from './listing.ts';

const keptSchema = z.object({ description: z.string(), tags: z.record(z.string(), z.string()) });

/**
 * Cinder restores a backup's metadata over the volume's. So that a crash cannot lose the volume's description and tags,
 * they wait in the backup's own metadata until they have been put back.
 */
export async function restore(
  session: OpenStackSession,
  volume: Volume,
  { backup, token }: { backup: Backup; token: string },
  watch: NetworkWatch,
): Promise<void> {
  const before = await settled(session, volume, watch);
  if (before.machineId !== null)
    throw new MusterError('conflict', `${before.name} is attached to ${before.machineId}.`);
  const record = await settledBackup(session, backup, watch);
  if (!record) throw new MusterError('conflict', `The backup ${backup.name} has been deleted.`);

  const [path, prefix] = [backupPath(backup.id), `muster:kept:${token}:`];
  const items = Object.entries(record.metadata);
  const others = items.filter(([key]) => !key.startsWith(prefix));
  const held = items.filter(([key]) => key.startsWith(prefix)).toSorted(([a], [b]) => a.localeCompare(b));
  const kept = held.length > 0 ? held : pack(prefix, before);
  const annotate = (entries: [string, string][]): Promise<void> =>
    session.send({
      service: 'volume',
      method: 'PUT',
      path,
      body: { backup: { metadata: Object.fromEntries(entries) } },
    });

  await annotate([...others, ...kept]);
  const body = { restore: { volume_id: before.id } };
  await session.send({ service: 'volume', method: 'POST', path: `${path}/restore`, body });
  const after = await settled(session, volume, watch);
  await relabel(session, after.id, { ...after, ...unpack(kept) });
  await annotate(others);
  if (after.state === 'failed') throw await failureTo(session, 'restore', after);
}

/** An item of metadata holds 255 characters. */
function pack(prefix: string, { description, tags }: Volume): [string, string][] {
  const text = Buffer.from(JSON.stringify({ description, tags })).toString('base64');
  return (text.match(/.{1,255}/g) ?? []).map((part, index) => [`${prefix}${String(index).padStart(4, '0')}`, part]);
}

function unpack(items: [string, string][]): z.infer<typeof keptSchema> {
  return keptSchema.parse(JSON.parse(Buffer.from(items.map(([, part]) => part).join(''), 'base64').toString()));
}
