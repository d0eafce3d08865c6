import { attachDetachDataDisks } from '@azure/arm-compute/api/virtualMachines';
import type { AttachDetachDataDisksRequest, VirtualMachine } from '@azure/arm-compute/models/compute';
import { MusterError } from '../../../base/errors.ts';
import type { Volume } from '../../../model/volume.ts';
import { isSame, keyOf, placeOf } from '../ids.ts';
import { complete } from '../operations.ts';
import { type AzureJob, settledVm } from '../wait.ts';
import { lunOf } from './check.ts';
import { noZone } from '../placement/zoning.ts';
import { isZoneRedundant, requireDisk, untilShown, type OwnDisk } from './listing.ts';

function lists(vm: VirtualMachine | null, disk: OwnDisk): boolean {
  return vm?.storageProfile?.dataDisks?.some(({ managedDisk }) => isSame(managedDisk?.id, disk.id)) ?? false;
}

/** This call names one disk. A PUT or a PATCH of the VM would name them all, and undo what another had just changed. */
function send(
  { session, signal }: AzureJob,
  machineId: string,
  request: AttachDetachDataDisksRequest,
): Promise<unknown> {
  return complete(
    session,
    (options) => attachDetachDataDisks(session.arm, ...placeOf(machineId), request, options),
    signal,
  );
}

async function detachFrom(job: AzureJob, disk: OwnDisk, machineId: string): Promise<void> {
  if (!lists(await settledVm(job, machineId), disk)) return;
  try {
    await send(job, machineId, { dataDisksToDetach: [{ diskId: disk.id ?? '' }] });
  } catch (error) {
    // A request that is sent again after a lost reply is refused.
    if (lists(await settledVm(job, machineId), disk)) throw error;
  }
}

export async function attach(job: AzureJob, volume: Volume, machineId: string, device: string | null): Promise<void> {
  const lun = device === null ? undefined : lunOf(device);
  const vm = await settledVm(job, machineId);
  const [, node] = placeOf(machineId);
  if (!vm) throw new MusterError('conflict', `${node} no longer exists. Choose another node.`);
  const disk = await requireDisk(job, volume);
  if (disk.managedBy && !isSame(disk.managedBy, machineId))
    throw new MusterError('conflict', `${volume.name} is attached to ${keyOf(disk.managedBy)}. Detach it first.`);
  const [zone, needed] = [disk.zones?.[0] ?? noZone, vm.zones?.[0] ?? noZone];
  if (zone !== needed && !isZoneRedundant(disk.sku?.name))
    throw new MusterError(
      'invalid',
      `${volume.name} is in the zone ${zone}, and ${node} in ${needed}. Make a copy there from a backup.`,
    );

  // A VM goes on listing a disk that failed to attach, and fails every later change for it.
  const isThere = (now: VirtualMachine | null): boolean =>
    lists(now, disk) && isSame(now?.provisioningState, 'Succeeded');
  if (!isThere(vm) && !(lists(vm, disk) && disk.managedBy)) {
    await detachFrom(job, disk, machineId);
    try {
      // With no cache on the host, nothing is lost with the host, and a disk of any size can attach.
      await send(job, machineId, {
        dataDisksToAttach: [{ diskId: disk.id ?? '', lun, deleteOption: 'Detach', caching: 'None' }],
      });
    } catch (error) {
      if (!isThere(await settledVm(job, machineId))) {
        await detachFrom(job, disk, machineId);
        throw error;
      }
    }
  }
  await untilShown(job, volume, (now) => now.state === 'attached' && isSame(now.machineId ?? '', machineId));
}

export async function detach(job: AzureJob, volume: Volume): Promise<void> {
  const disk = await requireDisk(job, volume);
  const machineId = disk.managedBy ?? volume.machineId;
  if (machineId) await detachFrom(job, disk, machineId);
  await untilShown(job, volume, (now) => now.machineId === null);
}
