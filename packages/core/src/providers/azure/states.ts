import type { VirtualMachine } from '@azure/arm-compute/models/compute';
import { minuteMs } from '../../base/clock.ts';
import { printable } from '../../base/wording.ts';
import type { Machine, MachineState } from '../../model/inventory.ts';
import { type ArmErrorDetail, describeArmError, innermost, kindOf } from './errors.ts';

/** What a VM's statuses say, such as `ProvisioningState/failed/AllocationFailed` and `PowerState/running`. */
export interface VmStatus {
  provisioning: string;
  /** Undefined until Azure has found the VM a host, and now and then in the listing of a healthy one. */
  power: string | undefined;
  /** Why its latest operation failed. */
  armError: ArmErrorDetail | undefined;
  /** How long after the VM was made that operation ended. NaN if Azure does not say. */
  endedAfterMs: number;
}

/** Azure does not say which operation failed. Within this time it was the VM's creation, and not a later start. */
const creationMs = 10 * minuteMs;

export function vmStatusOf(vm: VirtualMachine, view: VirtualMachine['instanceView']): VmStatus {
  const statusOf = (kind: string): { words: string[]; message: string | undefined; time: Date | undefined } => {
    const status = view?.statuses?.find(({ code }) => code?.toLowerCase().startsWith(`${kind}/`));
    return { words: status?.code?.split('/').slice(1) ?? [], message: status?.message, time: status?.time };
  };
  const { words, message, time } = statusOf('provisioningstate');
  const provisioning = (words[0] ?? vm.provisioningState ?? '').toLowerCase();
  return {
    provisioning,
    power: statusOf('powerstate').words[0]?.toLowerCase(),
    armError: /^failed$/i.test(words[0] ?? '')
      ? innermost({ code: words[1] ?? 'ProvisioningFailed', message })
      : undefined,
    endedAfterMs: Number(time) - Number(vm.timeCreated),
  };
}

const powerStates = new Map<string | undefined, MachineState>([
  ['starting', 'pending'],
  ['running', 'running'],
  ['stopping', 'stopping'],
  ['deallocating', 'stopping'],
  ['stopped', 'stopped'],
  ['deallocated', 'stopped'],
]);

export function stateOf(condition: VmStatus): Pick<Machine, 'state' | 'reason' | 'reasonKind' | 'stillBilled'> {
  const { provisioning, power, armError, endedAfterMs } = condition;
  const reason = armError ? describeArmError(armError) : null;
  if (provisioning === 'deleting') return { state: 'deleting', reason };
  if (provisioning === 'creating') return { state: 'pending', reason };
  // A launch deletes such a VM itself, unless it was cut off.
  if (power === undefined && armError && kindOf(armError) === 'capacity' && endedAfterMs < creationMs)
    return { state: 'failed', reason, reasonKind: 'capacity' };
  const state = powerStates.get(power);
  if (!state) {
    const unread = power ? `Azure gives its power state as ${printable(power)}` : 'Azure gives no power state for it';
    return { state: 'unknown', reason: reason ? `${unread}. Its latest operation failed: ${reason}` : unread };
  }
  // Any failed operation marks a VM as failed, even a start or an extension's, while it runs on or stays off. So `failed`
  // is kept for a VM that has power, and whose guest has never reported to Azure.
  if (armError && /^OSProvisioning/i.test(armError.code) && (state === 'running' || state === 'pending'))
    return { state: 'failed', reason };
  // A start that has failed gets no further by itself.
  if (armError && power === 'starting') return { state: 'stopped', stillBilled: true, reason };
  // On its way from deallocated to running, a VM is stopped for a moment.
  if (power === 'stopped' && provisioning === 'updating') return { state: 'pending', reason };
  if (power === 'stopped')
    return {
      state: 'stopped',
      stillBilled: true,
      reason: reason ?? 'It was shut down but not deallocated, so Azure still bills it',
    };
  return { state, reason };
}
