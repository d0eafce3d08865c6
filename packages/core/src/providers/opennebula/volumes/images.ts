import * as z from 'zod';
import { MusterError } from '../../../base/errors.ts';
import { unlessMissing } from '../../../cloud/http/errors.ts';
import { notManaged } from '../../../cloud/ownership.ts';
import type { VolumeLabels } from '../../../cloud/volume-tags.ts';
import type { Volume } from '../../../model/volume.ts';
import { currentUser } from '../identity.ts';
import { findVm, type Vm } from '../machines.ts';
import { listAll } from '../pages.ts';
import type { OpenNebulaSession } from '../session.ts';
import { tagVector } from '../tags.ts';
import { type Attributes, digits, element, idList, integer, single, type Vector, vectors } from '../xml.ts';

export const imageStates = { ready: 1, disabled: 3, error: 5, cloned: 6, deleting: 7 } as const;

const imageSchema = z.object({
  ID: digits,
  UID: digits,
  NAME: z.string(),
  STATE: integer,
  PERSISTENT: integer,
  SIZE: integer,
  REGTIME: integer,
  PATH: single,
  DATASTORE: z.string(),
  VMS: idList,
  TEMPLATE: element({ MUSTER_VOLUME: vectors, TAGS: vectors, READONLY: single, ERROR: single }),
});
export type Datablock = z.infer<typeof imageSchema>;
const infoSchema = z.object({ IMAGE: imageSchema });

/** An image, the VM that holds it, if the user may see that, and the disk that it is there. */
export interface ImageStatus {
  image: Datablock;
  vm: Vm | undefined;
  disk: Vector | undefined;
}

export const volumeAttributesOf = ({ TEMPLATE }: Datablock): Vector => TEMPLATE.MUSTER_VOLUME[0] ?? {};

/** A clone that someone makes has the attributes of its source. Only its `PATH` tells it apart. */
const isVolume = (image: Datablock): boolean => volumeAttributesOf(image).KEY !== undefined && image.PATH === undefined;

export async function listDatablocks(session: OpenNebulaSession): Promise<Datablock[]> {
  const all = await listAll(session, { method: 'one.imagepool.info', tag: 'IMAGE', schema: imageSchema }, 'mine');
  return all.filter(isVolume);
}

export function imageStatusOf(image: Datablock, vm: Vm | undefined): ImageStatus {
  return { image, vm, disk: vm?.TEMPLATE.DISK.find(({ IMAGE_ID }) => IMAGE_ID === image.ID) };
}

/** Undefined if it is gone. Throws for an image that is not this volume. */
export async function findImageStatus(
  session: OpenNebulaSession,
  { id, key }: Pick<Volume, 'id' | 'key'>,
): Promise<ImageStatus | undefined> {
  const [user, reply] = await Promise.all([
    currentUser(session),
    unlessMissing(session.read(infoSchema, 'one.image.info', Number(id))),
  ]);
  if (!reply) return undefined;
  const { IMAGE: image } = reply;
  if (image.UID !== user.ID || !isVolume(image) || volumeAttributesOf(image).KEY !== key)
    throw notManaged(`The image ${id}`);
  const [holder] = image.VMS;
  return imageStatusOf(image, holder === undefined ? undefined : await findVm(session, holder));
}

export async function requireImageStatus(
  session: OpenNebulaSession,
  volume: Pick<Volume, 'id' | 'key' | 'name'>,
): Promise<ImageStatus> {
  const seen = await findImageStatus(session, volume);
  if (!seen) throw new MusterError('conflict', `The image ${volume.id} of ${volume.name} has been deleted.`);
  return seen;
}

/** A merge cannot empty an attribute, but it replaces a vector whole. So the description is in one. */
export function labelAttributes(volume: VolumeLabels): Attributes {
  const { key: KEY, name: NAME, description: DESCRIPTION, scratch, tags } = volume;
  return {
    MUSTER_VOLUME: {
      KEY,
      NAME,
      CLUSTER: volume.clusterId,
      CLUSTER_NAME: volume.clusterName,
      SCRATCH: scratch ? 'YES' : 'NO',
      ...(DESCRIPTION && { DESCRIPTION }),
    },
    TAGS: tagVector(tags),
  };
}

/** A user cannot have two images of one name, so a call that is sent twice makes only one. */
export function imageName({ clusterName, name, key }: VolumeLabels): string {
  return `muster-${`${clusterName}-${name}`.slice(0, 100)}-${key.slice(0, 8)}`;
}

/** A virtio disk shows its guest 20 characters of a serial number. */
export function serialOf(key: string): string {
  return key.replaceAll('-', '').slice(0, 20);
}
