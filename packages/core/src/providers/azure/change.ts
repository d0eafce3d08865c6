import { get } from '@azure/arm-compute/api/virtualMachines';
import { toFault } from '../../base/errors.ts';
import type { Outcome } from '../../cloud/contract.ts';
import type { MachineCache } from '../../cloud/machine-cache.ts';
import { goals, type MachineChange, outcomeIfGone } from '../../cloud/outcomes.ts';
import { rejectNotOwned, rejectUnlessOwned } from '../../cloud/ownership.ts';
import { explain, unlessMissing } from './errors.ts';
import { isIdOf, isSame, keyOf, parseId } from './ids.ts';
import { recoverVm } from './recover.ts';
import type { AzureSession } from './session.ts';
import { tagKeys, tagOf } from './tags.ts';
import { changeVm } from './vm-action.ts';

/** Powers or deletes those of the machines that are the cluster's own. */
export function changeNodes(session: AzureSession, cache: MachineCache, change: MachineChange): Promise<Outcome[]> {
  const listed = cache.of(change.cluster);
  return Promise.all(
    change.ids.map(async (id) => {
      const machine = listed.get(keyOf(id));
      const known = machine ? undefined : await knownOutcome(session, change, id);
      const mayHaveFailed = !machine || machine.state === 'failed';
      return (
        known ??
        (change.action === 'on' && mayHaveFailed ? recoverVm(session, id) : changeVm(session, change.action, id))
      );
    }),
  );
}

async function knownOutcome(
  { arm, settings }: AzureSession,
  { cluster, action }: MachineChange,
  id: string,
): Promise<Outcome | undefined> {
  const { subscription, group = '', names: [name = ''] = [] } = parseId(id) ?? {};
  if (!isIdOf('Microsoft.Compute/virtualMachines', id) || !isSame(subscription, settings.subscription))
    return rejectNotOwned(cluster, id);
  try {
    const vm = await unlessMissing(get(arm, group, name));
    if (!vm) return outcomeIfGone(action, id);
    return rejectUnlessOwned(cluster, id, tagOf(vm, tagKeys.cluster));
  } catch (error) {
    return { status: 'rejected', fault: toFault(explain(error, goals[action], settings)) };
  }
}
