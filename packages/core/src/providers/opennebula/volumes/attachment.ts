import { MusterError } from '../../../base/errors.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Volume } from '../../../model/volume.ts';
import { requireOwnVm, type Vm } from '../machines.ts';
import type { OpenNebulaSession } from '../session.ts';
import { vmStateOf, vmStates } from '../states.ts';
import { writeTemplate } from '../xml.ts';
import { findImageStatus, imageStatusOf, requireImageStatus, serialOf } from './images.ts';
import { volumeOf } from './listing.ts';
import { reconcile } from './reconcile.ts';

const pluggable = ['RUNNING', 'POWEROFF'];
const growable = [...pluggable, 'UNDEPLOYED'];

/** False while its state is changing. Throws if it has settled in a state that does not allow the change. */
function isReady(vm: Vm, words: string[]): boolean {
  const { state, word } = vmStateOf(vm);
  if (words.includes(word)) return true;
  if (vm.STATE === vmStates.active && state !== 'failed' && state !== 'unknown') return false;
  const fix = state === 'stopped' ? 'Start it with `muster power on`.' : `See \`onevm show ${vm.ID}\`.`;
  throw new MusterError(
    'conflict',
    `VM ${vm.ID} is ${word}, and OpenNebula cannot change a disk in that state. ${fix}`,
  );
}

/** `ERROR` outlasts its cause, but OpenNebula begins it with the time. */
function failureOf(goal: string, { ID, USER_TEMPLATE: { ERROR } }: Vm): string {
  return `OpenNebula could not ${goal}. ${ERROR ? `The last error of VM ${ID} is: ${ERROR}` : `See the log of VM ${ID}.`}`;
}

function ownerOf({ clusterId, clusterName }: Volume): { id: string; name: string } {
  return { id: clusterId, name: clusterName };
}

export function heldElsewhere({ name, machineId }: Volume): MusterError {
  return new MusterError('conflict', `${name} is attached to VM ${machineId}, and was left alone.`);
}

export function attach(
  session: OpenNebulaSession,
  volume: Volume,
  machineId: string,
  device: string | null,
  watch: NetworkWatch,
): Promise<void> {
  return reconcile(session, watch, async () => {
    const seen = await requireImageStatus(session, volume);
    const now = volumeOf(seen);
    if (now.machineId !== null && now.machineId !== machineId) throw heldElsewhere(now);
    if (now.state === 'attached') return 'done';
    if (now.state === 'failed' || now.state === 'deleting')
      throw new MusterError('conflict', `${now.name} is ${now.state}. ${now.reason ?? ''}`.trim());
    const vm = await requireOwnVm(session, ownerOf(now), machineId);
    if (!isReady(vm, pluggable) || now.state !== 'available') return 'busy';
    const disk = { IMAGE_ID: now.id, DEV_PREFIX: 'vd', SERIAL: serialOf(now.key), ...(device && { TARGET: device }) };
    return {
      call: () => session.change('one.vm.attach', Number(machineId), writeTemplate({ DISK: disk })),
      failure: failureOf(`attach ${now.name}`, vm),
    };
  });
}

export function detach(session: OpenNebulaSession, volume: Volume, watch: NetworkWatch): Promise<void> {
  return reconcile(session, watch, async () => {
    const seen = await findImageStatus(session, volume);
    const now = seen && volumeOf(seen);
    if (!seen || !now || now.machineId === null) return 'done';
    if (now.machineId !== volume.machineId) throw heldElsewhere(now);
    // A VM that has ended lets go of its images a moment later.
    if (seen.vm && vmStateOf(seen.vm).state === 'gone') return 'busy';
    const vm = await requireOwnVm(session, ownerOf(now), now.machineId);
    const { disk } = imageStatusOf(seen.image, vm);
    if (!isReady(vm, pluggable) || !disk) return 'busy';
    return {
      call: () => session.change('one.vm.detach', Number(vm.ID), Number(disk.DISK_ID)),
      failure: failureOf(`detach ${now.name}`, vm),
    };
  });
}

/** An image has no call for this: it grows as the disk of the VM that holds it. */
export function grow(session: OpenNebulaSession, volume: Volume, sizeGb: number, watch: NetworkWatch): Promise<void> {
  return reconcile(session, watch, async () => {
    const seen = await requireImageStatus(session, volume);
    const [now, { vm, disk }] = [volumeOf(seen), seen];
    if (now.sizeGb >= sizeGb && now.state !== 'changing') return 'done';
    if (!vm) throw new MusterError('invalid', `On OpenNebula only an attached volume can grow. Attach ${now.name}.`);
    if (!isReady(vm, growable) || !disk || now.state === 'changing') return 'busy';
    await requireOwnVm(session, ownerOf(now), vm.ID);
    return {
      call: () => session.change('one.vm.diskresize', Number(vm.ID), Number(disk.DISK_ID), String(sizeGb * 1024)),
      failure: failureOf(`grow ${now.name}`, vm),
    };
  });
}
