import { get } from '@azure/arm-compute/api/virtualMachines';
import type { VirtualMachine } from '@azure/arm-compute/models/compute';
import type { NetworkWatch } from '../../cloud/contract.ts';
import { pollUntil } from '../../cloud/poll.ts';
import { phaseOf } from './deployments.ts';
import { unlessMissing } from './errors.ts';
import { placeOf } from './ids.ts';
import type { AzureSession } from './session.ts';

/** A change that waits for its end. */
export interface AzureJob {
  session: AzureSession;
  signal: AbortSignal;
}

const limitMs = 30 * 60_000;

/** `goal` completes "Could not". */
export function runJob<T>(
  session: AzureSession,
  watch: NetworkWatch,
  goal: string,
  work: (job: AzureJob) => Promise<T>,
): Promise<T> {
  return session.attempt(goal, work({ session, signal: watch.signal }), watch);
}

export function until<T>(
  { session: { clock }, signal }: AzureJob,
  awaited: string,
  look: () => Promise<T | undefined | false>,
): Promise<T> {
  return pollUntil({ clock, signal, awaited, limitMs }, look);
}

export function isBusy({ provisioningState }: { provisioningState?: string | undefined }): boolean {
  return phaseOf(provisioningState) === 'working';
}

/** The VM with its statuses, once no operation on it is under way. Null if it is gone. */
export function settledVm(job: AzureJob, id: string): Promise<VirtualMachine | null> {
  const [group, name] = placeOf(id);
  return until(job, `the work on ${name}`, async () => {
    const vm = await unlessMissing(get(job.session.arm, group, name, { expand: 'instanceView' }));
    return vm ? !isBusy(vm) && vm : null;
  });
}
