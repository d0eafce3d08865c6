import { poll } from '../../base/retry.ts';
import type { Outcome } from '../../cloud/contract.ts';
import { hasStatus, outcomeOfError } from '../../cloud/http/errors.ts';
import { goals, type MachineChange, outcomeIfGone } from '../../cloud/outcomes.ts';
import { rejectUnlessOwned } from '../../cloud/ownership.ts';
import { currentUser } from './identity.ts';
import { findVm, ownerOf, type Vm } from './machines.ts';
import { recover, refusalToRemove } from './recover.ts';
import type { OpenNebulaSession } from './session.ts';
import { vmStateOf, vmStates } from './states.ts';
import { traits } from './traits.ts';

const mostPolls = 24;

export function changeNodes(session: OpenNebulaSession, change: MachineChange): Promise<Outcome[]> {
  if (change.ids.length === 0) return Promise.resolve([]);
  const user = currentUser(session);
  return Promise.all(
    change.ids.map(async (id) => {
      let vm: Vm | undefined;
      try {
        await user;
        vm = await (change.action === 'remove' ? findOnceRemovable(session, id) : findVm(session, id));
      } catch (error) {
        return failed(change, outcomeOfError(error), 'rejected');
      }
      if (!vm || vmStateOf(vm).state === 'gone') return outcomeIfGone(change.action, id);
      return rejectUnlessOwned(change.cluster, `VM ${id}`, ownerOf(vm, await user)) ?? act(session, change, vm);
    }),
  );
}

/** OpenNebula refuses to terminate a VM on its way up or down, and copying a disk can take minutes. */
function findOnceRemovable(session: OpenNebulaSession, id: string): Promise<Vm | undefined> {
  return poll(
    { clock: session.clock, pauseMs: traits.pollMs, attempts: mostPolls },
    () => findVm(session, id),
    (vm) => vm?.STATE !== vmStates.active || !isInTransit(vm),
  );
}

/** It refuses, too, while a disk is being attached or grown, though the guest runs on. */
function isInTransit(vm: Vm): boolean {
  const { state, word } = vmStateOf(vm);
  return state === 'pending' || state === 'stopping' || (state === 'running' && word !== 'RUNNING');
}

async function act(session: OpenNebulaSession, change: MachineChange, vm: Vm): Promise<Outcome> {
  const { action } = change;
  const accepted: Outcome = { status: 'accepted', id: vm.ID };
  if (action === 'remove' && vmStateOf(vm).state === 'deleting') return accepted;
  const verbs = { on: 'resume', off: session.settings.power_off, reboot: 'reboot', remove: 'terminate-hard' };
  try {
    if (vmStateOf(vm).state === 'failed') {
      if (action === 'on') return await recover(session, vm);
      const refusal = action === 'remove' ? await refusalToRemove(session, vm) : undefined;
      if (refusal) return refusal;
    }
    if (action === 'remove' && needsCleanShutdown(vm) && (await terminateCleanly(session, vm))) return accepted;
    await session.change('one.vm.action', verbs[action], Number(vm.ID));
    return accepted;
  } catch (error) {
    return hasStatus(error, 404) ? outcomeIfGone(action, vm.ID) : failed(change, outcomeOfError(error));
  }
}

/** A power cut would lose what the guest has yet to write to the volumes that outlive it. */
function needsCleanShutdown(vm: Vm): boolean {
  return vmStateOf(vm).word === 'RUNNING' && vm.TEMPLATE.DISK.some(({ PERSISTENT }) => PERSISTENT === 'YES');
}

/** False if the guest has not shut down within two minutes. */
async function terminateCleanly(session: OpenNebulaSession, { ID }: Vm): Promise<boolean> {
  await session.change('one.vm.action', 'terminate', Number(ID));
  for (let polls = 1; polls <= mostPolls; polls++) {
    await session.clock.sleep(traits.pollMs);
    const vm = await findVm(session, ID);
    if (!vm || !['RUNNING', 'SHUTDOWN'].includes(vmStateOf(vm).word)) return true;
  }
  return false;
}

/** `status` overrules the outcome's own: a read that failed has changed nothing. */
function failed({ action }: MachineChange, outcome: Outcome, status?: 'rejected'): Outcome {
  if (outcome.status === 'accepted') return outcome;
  const { kind, message } = outcome.fault;
  return { status: status ?? outcome.status, fault: { kind, message: `Could not ${goals[action]}. ${message}` } };
}
