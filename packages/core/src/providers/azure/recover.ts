import { get, reapply } from '@azure/arm-compute/api/virtualMachines';
import { toFault } from '../../base/errors.ts';
import type { Outcome } from '../../cloud/contract.ts';
import { goals, outcomeIfGone } from '../../cloud/outcomes.ts';
import { explain, isNotFound } from './errors.ts';
import { placeOf } from './ids.ts';
import { complete } from './operations.ts';
import type { AzureSession } from './session.ts';
import { stateOf, vmStatusOf } from './states.ts';
import { changeVm } from './vm-action.ts';

/**
 * Powers on a VM that may have failed. A failed one has power already, so Azure is asked to apply its state again, which
 * keeps its disks. That is waited for, since a listing would show the VM as running before Azure has heard from it.
 */
export async function recoverVm(session: AzureSession, id: string): Promise<Outcome> {
  const place = placeOf(id);
  try {
    const vm = await get(session.arm, ...place, { expand: 'instanceView' });
    if (stateOf(vmStatusOf(vm, vm.instanceView)).state !== 'failed') return await changeVm(session, 'on', id);
    await complete(session, (options) => reapply(session.arm, ...place, options));
    return { status: 'accepted', id };
  } catch (error) {
    if (isNotFound(error)) return outcomeIfGone('on', id);
    return { status: 'rejected', fault: toFault(explain(error, goals.on, session.settings)) };
  }
}
