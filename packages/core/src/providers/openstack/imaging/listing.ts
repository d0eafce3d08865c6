import * as z from 'zod';
import { printable } from '../../../base/wording.ts';
import type { Image } from '../../../model/image.ts';
import { listServers, type NovaServer } from '../servers.ts';
import type { OpenStackSession } from '../session.ts';
import { stateOf } from '../states.ts';
import { tagKeys } from '../tags.ts';
import { bootVolumeOf, listCopies, listDisks } from './copies.ts';
import { listOwn } from './glance.ts';

const sourceSchema = z.object({ id: z.string() });

export async function list(session: OpenStackSession): Promise<Image[]> {
  const [own, copies] = await Promise.all([listOwn(session), listCopies(session)]);
  const begun = copies.map(({ disk, labels }): Image => {
    const state = disk.status.startsWith('error') ? 'failed' : 'unfinished';
    return { ...labels, id: disk.id, state, sizeGb: disk.size, createdAt: disk.created_at };
  });
  const all = [...own.map(({ image }) => image), ...begun];
  return all.filter((image) => all.find(({ key }) => key === image.key) === image);
}

/** Nova does not tell the image of a server that boots from a volume. Cinder does. */
export async function usersOf(session: OpenStackSession, { id }: Image): Promise<string[]> {
  const nodes = (await listServers(session)).filter((it) => it.metadata?.[tagKeys.cluster] && stateOf(it) !== 'gone');
  const disks = nodes.some(({ image }) => !image) ? await listDisks(session) : [];
  const imageOf = (server: NovaServer): string | null | undefined =>
    sourceSchema.safeParse(server.image).data?.id ?? bootVolumeOf(server, disks)?.volume_image_metadata?.image_id;
  const names = nodes
    .filter((server) => imageOf(server) === id)
    .map(({ metadata = {} }) => printable(metadata[tagKeys.clusterName] ?? metadata[tagKeys.cluster] ?? ''));
  return [...new Set(names)].toSorted();
}
