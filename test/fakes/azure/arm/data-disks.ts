import { referenced, types } from './kind.ts';
import { begin, underWay } from './operations.ts';
import { inGroup, route } from './route.ts';
import { refuse, same } from './wire.ts';
import { parentOfAction, type Resource, type World } from './world.ts';

function slotFor(world: World, machine: Resource, { diskId, lun, caching, deleteOption = 'Detach' }: any) {
  const disk = referenced(world, machine, { id: diskId })!;
  const { size } = world.notes(machine.id);
  const taken = machine.properties.storageProfile.dataDisks.map((it: any) => it.lun);
  if (disk.managedBy || world.usersOf(disk.id, types.machine).length > 0)
    refuse(409, 'OperationNotAllowed', `Disk ${disk.name} is already attached.`);
  if (!disk.sku?.name.endsWith('_ZRS') && disk.zones?.[0] !== machine.zones?.[0])
    refuse(400, 'BadRequest', `Disk ${disk.name} is not in the same zone as the VM.`);
  if (disk.sku?.name.startsWith('Premium') && !size.hasPremiumDisks)
    refuse(409, 'OperationNotAllowed', `${size.name} does not support premium storage.`);
  if (taken.length >= size.mostDisks)
    refuse(409, 'OperationNotAllowed', `${size.name} takes ${size.mostDisks} data disks.`);
  if (taken.includes(lun)) refuse(400, 'InvalidParameter', `A disk at LUN ${lun} already exists.`);
  lun ??= [...Array(64).keys()].find((it) => !taken.includes(it));
  return { lun, name: disk.name, createOption: 'Attach', caching, deleteOption, managedDisk: { id: disk.id } };
}

/** A machine lists a disk from the request on, even if it then fails to attach. The disk names the machine only after. */
export const dataDiskRoute = route(
  'VirtualMachines_AttachDetachDataDisks',
  `POST ${inGroup}/providers/Microsoft.Compute/virtualMachines/{}/attachDetachDataDisks`,
  (world, call) => {
    const machine = world.get(parentOfAction(call.path));
    const { properties } = machine;
    const { dataDisksToAttach = [], dataDisksToDetach = [] } = call.body;
    if (!['Succeeded', 'Failed'].includes(properties.provisioningState))
      refuse(409, 'OperationNotAllowed', `Another operation on VM '${machine.name}' is under way.`);
    const slots = (properties.storageProfile.dataDisks ??= []);
    const leaving = dataDisksToDetach.map(
      ({ diskId }: any) =>
        slots.find((it: any) => same(it.managedDisk.id, diskId)) ??
        refuse(400, 'BadRequest', `${diskId} is not attached to the VM.`),
    );
    const coming = dataDisksToAttach.map((it: unknown) => slotFor(world, machine, it));
    slots.push(...coming);
    for (const slot of leaving) slot.toBeDetached = true;
    properties.provisioningState = 'Updating';
    world.save(machine);
    const operation = begin(world, () => {
      if (properties.provisioningState === 'Deleting') return;
      if (coming.length > 0) world.failIfDoomed(machine);
      for (const { managedDisk } of coming) world.find(managedDisk.id)!.managedBy = machine.id;
      for (const { managedDisk } of [...coming, ...leaving])
        world.find(managedDisk.id)!.properties.LastOwnershipUpdateTime = new Date().toISOString();
      for (const { managedDisk } of leaving) delete world.find(managedDisk.id)!.managedBy;
      properties.storageProfile.dataDisks = slots.filter((it: unknown) => !leaving.includes(it));
      properties.provisioningState = 'Succeeded';
      world.save(machine);
    });
    return underWay(call, machine, operation, { status: 202 });
  },
);
