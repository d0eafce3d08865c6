import { printable } from '../../../base/wording.ts';
import type { Volume } from '../../../model/volume.ts';
import { listOwnVms } from '../machines.ts';
import type { OpenNebulaSession } from '../session.ts';
import { readTags } from '../tags.ts';
import {
  imageStates,
  type ImageStatus,
  imageStatusOf,
  listDatablocks,
  serialOf,
  volumeAttributesOf,
} from './images.ts';

export async function listVolumes(session: OpenNebulaSession): Promise<Volume[]> {
  const images = await listDatablocks(session);
  const vms = images.some(({ VMS }) => VMS.length > 0) ? await listOwnVms(session) : [];
  const byId = new Map(vms.map((vm) => [vm.ID, vm]));
  return images.map((image) => volumeOf(imageStatusOf(image, byId.get(image.VMS[0] ?? ''))));
}

export function volumeOf(seen: ImageStatus): Volume {
  const { image, disk } = seen;
  const {
    KEY: key = '',
    NAME = '',
    CLUSTER = '',
    CLUSTER_NAME = '',
    SCRATCH,
    DESCRIPTION = '',
  } = volumeAttributesOf(image);
  // A disk shows its new size from the moment it is asked for, and on some datastores the image only once it is let go.
  const sizeMb = Math.max(image.SIZE, Number((disk?.RESIZE === 'YES' ? disk.SIZE_PREV : disk?.SIZE) ?? 0));
  // `TARGET` is a wish: the guest names disks in the order that it finds them.
  const hasSerial = disk?.SERIAL === serialOf(key) && disk.TARGET?.startsWith('vd') === true;
  return {
    id: image.ID,
    key,
    clusterId: CLUSTER,
    clusterName: printable(CLUSTER_NAME),
    name: printable(NAME),
    ...conditionOf(seen),
    sizeGb: Math.floor(sizeMb / 1024),
    type: printable(image.DATASTORE),
    zone: null,
    machineId: image.VMS[0] ?? null,
    device: disk?.TARGET ?? null,
    paths: hasSerial ? [`/dev/disk/by-id/virtio-${serialOf(key)}`] : [],
    readOnly: (disk?.READONLY ?? image.TEMPLATE.READONLY)?.toUpperCase() === 'YES',
    scratch: SCRATCH === 'YES',
    description: printable(DESCRIPTION),
    tags: readTags(image.TEMPLATE.TAGS),
    createdAt: image.REGTIME * 1000,
  };
}

type VolumeStatus = Pick<Volume, 'state' | 'reason'>;

function conditionOf({ image, vm, disk }: ImageStatus): VolumeStatus {
  const { ID, STATE, PERSISTENT, VMS, TEMPLATE } = image;
  const failed = (reason: string): VolumeStatus => ({ state: 'failed', reason: printable(reason) });
  if (STATE === imageStates.deleting) return { state: 'deleting', reason: null };
  if (STATE === imageStates.error || STATE === imageStates.disabled) {
    const cause = STATE === imageStates.error ? (TEMPLATE.ERROR ?? 'It is in the state ERROR.') : 'It is disabled.';
    return failed(`${cause} If its data is intact, \`oneimage enable ${ID}\` makes it usable.`);
  }
  if (PERSISTENT !== 1)
    return failed(`It is not persistent, so a VM would write to a temporary copy. Run \`oneimage persistent ${ID}\`.`);
  if (VMS.length > 0) {
    const isMoving = vm !== undefined && (!disk || disk.ATTACH === 'YES' || disk.RESIZE === 'YES');
    return { state: isMoving ? 'changing' : 'attached', reason: null };
  }
  if (STATE === imageStates.cloned) return { state: 'changing', reason: 'It is being cloned.' };
  return { state: STATE === imageStates.ready ? 'available' : 'creating', reason: null };
}
