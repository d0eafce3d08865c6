import * as z from 'zod';
import { printable } from '../../../base/wording.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import { unlessMissing } from '../../../cloud/http/errors.ts';
import { notManaged } from '../../../cloud/ownership.ts';
import type { Image } from '../../../model/image.ts';
import { readMarks } from '../image-marks.ts';
import { imagePath, imageSchema } from '../images.ts';
import { listServers, type Server } from '../servers.ts';
import type { Session } from '../session.ts';
import { stateOf } from '../states.ts';
import { tagKeys } from '../tags.ts';
import { bootVolumeOf, discardCopies, listCopies, listDisks } from './copies.ts';
import { listOwn } from './glance.ts';

const sourceSchema = z.object({ id: z.string() });

export async function list(session: Session): Promise<Image[]> {
  const [own, copies] = await Promise.all([listOwn(session), listCopies(session)]);
  const begun = copies.map(({ disk, marks }): Image => {
    const state = disk.status.startsWith('error') ? 'failed' : 'unfinished';
    return { ...marks, id: disk.id, state, sizeGb: disk.size, createdAt: disk.created_at };
  });
  const all = [...own.map(({ image }) => image), ...begun];
  return all.filter((image) => all.find(({ key }) => key === image.key) === image);
}

/** Nova does not tell the image of a server that boots from a volume. Cinder does. */
export async function usersOf(session: Session, { id }: Image): Promise<string[]> {
  const nodes = (await listServers(session)).filter((it) => it.metadata?.[tagKeys.cluster] && stateOf(it) !== 'gone');
  const disks = nodes.some(({ image }) => !image) ? await listDisks(session) : [];
  const imageOf = (server: Server): string | null | undefined =>
    sourceSchema.safeParse(server.image).data?.id ?? bootVolumeOf(server, disks)?.volume_image_metadata?.image_id;
  const names = nodes
    .filter((server) => imageOf(server) === id)
    .map(({ metadata = {} }) => printable(metadata[tagKeys.clusterName] ?? metadata[tagKeys.cluster] ?? ''));
  return [...new Set(names)].toSorted();
}

export async function remove(session: Session, image: Image, watch: NetworkWatch): Promise<void> {
  const named = await unlessMissing(session.get('image', imagePath(image.id), imageSchema));
  if (named && readMarks(named, await session.projectId())?.key !== image.key)
    throw notManaged(`The image ${image.id}`);
  // A hidden image is in no listing.
  const ids = new Set([named?.id ?? [], (await listOwn(session, image.key)).map(({ record }) => record.id)].flat());
  for (const id of ids) await session.delete('image', imagePath(id));
  await discardCopies(session, image, watch);
}
