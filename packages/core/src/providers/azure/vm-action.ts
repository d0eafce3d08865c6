import { $delete, deallocate, restart, start } from '@azure/arm-compute/api/virtualMachines';
import { toFault } from '../../base/errors.ts';
import type { Outcome } from '../../cloud/contract.ts';
import { goals, type MachineAction, outcomeIfGone } from '../../cloud/outcomes.ts';
import { explain, hadNoEffect, isNotFound } from './errors.ts';
import { parseId } from './ids.ts';
import { submit } from './operations.ts';
import type { AzureSession } from './session.ts';

// `powerOff` would leave the VM on its host, and on the bill.
const calls = { on: start, off: deallocate, reboot: restart, remove: $delete };

/** Asks for one VM to be powered or deleted. The caller has checked whose it is, and listings show how it went. */
export async function changeVm(session: AzureSession, action: MachineAction, id: string): Promise<Outcome> {
  const { group, names: [name] = [] } = parseId(id) ?? {};
  if (group === undefined || name === undefined) return outcomeIfGone(action, id);
  try {
    await submit((options) => calls[action](session.arm, group, name, options));
    return { status: 'accepted', id };
  } catch (error) {
    return isNotFound(error) ? outcomeIfGone(action, id) : outcomeOfFailure(session, goals[action], error);
  }
}

export function outcomeOfFailure({ settings }: AzureSession, goal: string, error: unknown): Outcome {
  return { status: hadNoEffect(error) ? 'rejected' : 'unknown', fault: toFault(explain(error, goal, settings)) };
}
