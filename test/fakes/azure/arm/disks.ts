import { referenced, types, type Kind } from './kind.ts';
import { admitUpload } from './uploads.ts';
import { refuse, same } from './wire.ts';
import type { Resource, World } from './world.ts';

/** What is given once, when a disk or a snapshot is made. */
function admitNew(world: World, resource: Resource): void {
  const { properties } = resource;
  const { createOption, sourceResourceId } = properties.creationData ?? {};
  const source = createOption === 'Copy' ? referenced(world, resource, { id: sourceResourceId })! : undefined;
  if (source && source.properties.provisioningState !== 'Succeeded')
    refuse(409, 'OperationNotAllowed', `The source ${source.name} is not ready.`);
  if (createOption === 'Upload') admitUpload(world, resource);
  properties.diskSizeGB ??= source?.properties.diskSizeGB;
  if (properties.diskSizeGB < (source?.properties.diskSizeGB ?? 1) || properties.diskSizeGB > 32_767)
    refuse(400, 'InvalidParameter', `The value ${properties.diskSizeGB} of diskSizeGB is out of range.`);
  if (resource.zones?.length && resource.sku?.name.endsWith('_ZRS'))
    refuse(400, 'InvalidParameter', 'A zone-redundant disk cannot be in a zone.');
  properties.timeCreated = new Date().toISOString();
}

function admit(world: World, resource: Resource, old?: Resource): void {
  if (!old) return admitNew(world, resource);
  resource.properties = { ...old.properties, ...resource.properties };
  resource.managedBy = old.managedBy;
}

export const disks: Kind = {
  type: types.disk,
  actions: 'Disks',
  lists: ['ListByResourceGroup', 'List'],
  putStatus: 202,
  admit,
  patch(world, disk, { sku, properties: { diskSizeGB } = {} }) {
    const [size, isLive] = [
      disk.properties.diskSizeGB,
      disk.managedBy && world.notes(disk.managedBy).power !== 'deallocated',
    ];
    if (diskSizeGB < size) refuse(400, 'BadRequest', 'A disk cannot shrink.');
    if (disk.managedBy && size <= 4096 && diskSizeGB > 4096)
      refuse(409, 'InvalidResizeForLargeDisks', 'An attached disk cannot grow beyond 4 TiB.');
    if (isLive && sku && !same(sku.name, disk.sku?.name))
      refuse(409, 'OperationNotAllowed', 'The type of a disk cannot change while it is attached to a running VM.');
    return () => {
      disk.sku = sku ?? disk.sku;
      disk.properties.diskSizeGB = diskSizeGB ?? size;
    };
  },
  guard(world, { id, name, managedBy }) {
    const holder = world.usersOf(id, types.machine)[0]?.id ?? managedBy;
    if (holder) refuse(409, 'OperationNotAllowed', `Disk ${name} is attached to VM ${holder}.`);
    if (world.notes(id).signature) refuse(409, 'OperationNotAllowed', `Disk ${name} has a link that is not revoked.`);
  },
  derived: (world, { id, managedBy }) => ({
    diskState: world.notes(id).upload ?? (managedBy ? 'Attached' : 'Unattached'),
  }),
};

export const snapshots: Kind = {
  type: types.snapshot,
  actions: 'Snapshots',
  lists: ['ListByResourceGroup', 'List'],
  putStatus: 202,
  admit,
};
