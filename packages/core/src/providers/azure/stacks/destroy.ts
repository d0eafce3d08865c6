import { $delete as deleteGroup } from '@azure/arm-resources/api/resourceGroups';
import { listByResourceGroup } from '@azure/arm-resources/api/resources';
import { MusterError } from '../../../base/errors.ts';
import { poll } from '../../../base/retry.ts';
import { plural, printable } from '../../../base/wording.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { StackRef } from '../../../cloud/stacks.ts';
import type { StackEvent } from '../../../model/inventory.ts';
import { followDeployment, phaseOf, readDeployment } from '../deployments.ts';
import { unlessMissing } from '../errors.ts';
import { isIdOf, keyOf } from '../ids.ts';
import { complete, pollBackOff } from '../operations.ts';
import { collectInGroup } from '../pages.ts';
import { lacksReadAccess, seesAllIn } from '../permissions.ts';
import type { AzureSession } from '../session.ts';
import { deploymentOf, findGroups } from './ownership.ts';
import { removeResources } from './removal.ts';
import {
  isDeletable,
  isInGroup,
  labelOf,
  obsoleteResources,
  rootOf,
  type StackResources,
  stackResourcesOf,
} from './resources.ts';
import { readHistory, writeStackState } from './state.ts';

export function groupEvent({ clock }: AzureSession, stack: StackRef, status: 'Deleting' | 'Deleted'): StackEvent {
  const phase = status === 'Deleted' ? 'done' : 'working';
  return {
    at: clock.now(),
    resource: deploymentOf(stack).group,
    type: 'Microsoft.Resources/resourceGroups',
    status,
    phase,
    reason: null,
  };
}

/** What is in the stack's group and was not made by it, nor by one of its resources. */
export async function foreignResourcesIn(
  { arm }: AzureSession,
  stack: StackRef,
  { made, disks }: StackResources,
): Promise<string[]> {
  const own = new Set([...made, ...Object.keys(disks)]);
  return (await collectInGroup(listByResourceGroup(arm, deploymentOf(stack).group))).flatMap(
    ({ id = '', managedBy }) => {
      // A disk is `managedBy` whichever VM it is attached to.
      const isManaged = own.has(keyOf(managedBy)) && !isIdOf('Microsoft.Compute/disks', id);
      return own.has(rootOf(id)) || isManaged ? [] : [id];
    },
  );
}

export async function destroyStack(session: AzureSession, stack: StackRef, watch: NetworkWatch): Promise<void> {
  const ref = deploymentOf(stack);
  const policy = { clock: session.clock, signal: watch.signal, pauseMs: pollBackOff };
  const [group] = await poll(
    policy,
    () => findGroups(session, stack),
    ([it]) => !it?.deleting,
  );
  if (!group) return;
  const latest = await readDeployment(session, ref);
  if (latest && phaseOf(latest.properties?.provisioningState) === 'working') {
    // Its reasons may quote secrets, which are not available.
    await followDeployment(session, ref, { ...watch, report: (event) => watch.report({ ...event, reason: null }) });
  }
  const history = await readHistory(session, stack);
  const owned = await stackResourcesOf(session, stack, history);
  const seesAll = await seesAllIn(session, ref.group);
  if (!seesAll || (await foreignResourcesIn(session, stack, owned)).length > 0) {
    const saved = { ...history.saved, ...owned, covers: history.deployment?.properties?.correlationId };
    await writeStackState(session, stack, saved, watch.signal);
    await removeResources(session, obsoleteResources(stack, owned, []).toDelete, watch);
    // Some may have gone with a resource of the stack's, as the VMs of a scale set do.
    const foreignIds = await foreignResourcesIn(session, stack, owned);
    const made = owned.made.filter((id) => !isDeletable(stack, rootOf(id)));
    if (!seesAll || foreignIds.length > 0) {
      await writeStackState(session, stack, { ...saved, made, disks: {} }, watch.signal);
      throw keptFor(ref.group, foreignIds);
    }
  }
  watch.report(groupEvent(session, stack, 'Deleting'));
  await unlessMissing(complete(session, (options) => deleteGroup(session.arm, ref.group, options), watch.signal));
  for (const id of owned.made.filter((one) => !isInGroup(stack, one))) {
    const reason = printable(`It is outside ${ref.group}, so Muster leaves it: ${id}`);
    watch.report({ at: session.clock.now(), ...labelOf(id), status: 'Kept', phase: 'done', reason });
  }
  watch.report(groupEvent(session, stack, 'Deleted'));
}

function keptFor(group: string, foreignIds: string[]): MusterError {
  const names = foreignIds
    .slice(0, 5)
    .map((id) => labelOf(id).resource)
    .join(', ');
  const cause =
    foreignIds.length > 0
      ? `it holds ${plural(foreignIds.length, 'resource')} that the stack did not make (${names}). Move or delete what is left`
      : `${lacksReadAccess}. Grant that, or delete the group yourself`;
  return new MusterError(
    'conflict',
    printable(
      `The stack's own resources are deleted, but its group ${group} is kept: ${cause}, then destroy the stack again.`,
    ),
  );
}
