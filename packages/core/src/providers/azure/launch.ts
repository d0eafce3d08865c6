import { createOrUpdate, get, list } from '@azure/arm-compute/api/virtualMachines';
import type { VirtualMachine } from '@azure/arm-compute/models/compute';
import type { LimitFunction } from 'p-limit';
import { toFault } from '../../base/errors.ts';
import type { Batch, Outcome } from '../../cloud/contract.ts';
import { reject } from '../../cloud/outcomes.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Allocations } from './allocations.ts';
import { ArmError, explain, hadNoEffect } from './errors.ts';
import { makeInterface, sweepInterfaces } from './fixed-interface.ts';
import { keyOf } from './ids.ts';
import { vmRequests, type VmRequest } from './launch-request.ts';
import { readyGroup } from './network/listing.ts';
import { networkIdsOf } from './network/template.ts';
import { submit } from './operations.ts';
import { collect } from './pages.ts';
import { destinationOf } from './placement/destination.ts';
import { type ReservedRoom, reservedRoomFor } from './placement/reserved-room.ts';
import type { AzureSession } from './session.ts';
import { isOwnedBy } from './tags.ts';
import { outcomeOfFailure } from './vm-action.ts';

/** What a provider's launches share. */
export interface LaunchDeps {
  session: AzureSession;
  allocations: Allocations;
  /** Lets one batch at a time count a reservation's room and take it. */
  reservedTurn: LimitFunction;
}

/** What Azure has answered to a batch's requests, before it has placed any VM. */
interface SentBatch {
  requests: VmRequest[];
  outcomes: Outcome[];
  /** The links to the operations that this call began, by the VMs' ids. */
  operations: Map<string, string | undefined>;
}

export async function launch(deps: LaunchDeps, cluster: Cluster, batch: Batch): Promise<Outcome[]> {
  if (batch.numbers.length === 0) return [];
  const { session, allocations, reservedTurn } = deps;
  const goal = `launch ${batch.type} nodes`;
  const send = (): Promise<SentBatch> => sendBatch(session, cluster, batch, goal);
  const isReserved = destinationOf(cluster, batch).reservation !== undefined;
  const { requests, outcomes, operations } = await (isReserved ? reservedTurn(send) : send());
  const accepted = outcomes.flatMap((outcome) => (outcome.status === 'accepted' ? outcome.id : []));
  const refusals = await allocations.refusals(new Map(accepted.map((id) => [id, operations.get(id)])), goal);
  const endings = outcomes.map((outcome) => (outcome.status === 'accepted' && refusals.get(outcome.id)) || outcome);
  for (const [index, { fixed }] of requests.entries()) {
    // The refusal matters more than a failure here. What stays goes with the node's next launch, or with the cluster.
    if (fixed && endings[index]?.status === 'rejected')
      await sweepInterfaces(session, cluster, fixed).catch(() => undefined);
  }
  return endings;
}

async function sendBatch(session: AzureSession, cluster: Cluster, batch: Batch, goal: string): Promise<SentBatch> {
  const { subscription } = session.settings;
  const operations: SentBatch['operations'] = new Map();
  let reserved: ReservedRoom | undefined;
  let group: string;
  let requests: VmRequest[];
  let present: Map<string, VirtualMachine>;
  try {
    group = await readyGroup(session, cluster);
    requests = vmRequests(cluster, batch, networkIdsOf(cluster, subscription, group), session.settings);
    present = new Map((await collect(list(session.arm, group))).map((vm) => [keyOf(vm.name), vm]));
    const { zone, reservation: groupId } = destinationOf(cluster, batch);
    const ours = [...present.values()].filter((vm) => isOwnedBy(cluster.id, vm));
    if (groupId !== undefined) reserved = await reservedRoomFor(session, { groupId, type: batch.type, zone }, ours);
  } catch (error) {
    const fault = toFault(explain(error, goal, session.settings));
    return { requests: [], outcomes: batch.numbers.map(() => ({ status: 'rejected', fault })), operations };
  }

  const missing = requests.filter(({ name }) => !present.has(keyOf(name)));
  const excess = new Set(missing.slice(reserved?.room ?? Infinity).map(({ name }) => name));
  const create = async ({ name, body, fixed }: VmRequest): Promise<Outcome> => {
    const id = keyOf(networkIdsOf(cluster, subscription, group).machine(name));
    const outcomeIfThere = (vm: VirtualMachine): Outcome =>
      isOwnedBy(cluster.id, vm)
        ? { status: 'accepted', id }
        : reject(
            'conflict',
            `The VM ${name} exists and is not a node of ${cluster.name}, so it was left alone. Try again.`,
          );
    const existing = present.get(keyOf(name));
    if (existing) return outcomeIfThere(existing);
    if (reserved && excess.has(name)) return reserved.refusal;
    try {
      if (fixed) await makeInterface(session, cluster, fixed);
    } catch (error) {
      return { status: 'rejected', fault: toFault(explain(error, goal, session.settings)) };
    }
    try {
      operations.set(id, await requestVm(session, group, name, body));
      return { status: 'accepted', id };
    } catch (error) {
      if (!(error instanceof ArmError) || error.status !== 412) return outcomeOfFailure(session, goal, error);
    }
    try {
      return outcomeIfThere(await get(session.arm, group, name));
    } catch (error) {
      return { status: 'unknown', fault: toFault(explain(error, goal, session.settings)) };
    }
  };
  return { requests, outcomes: await Promise.all(requests.map(create)), operations };
}

/** Answers with the link to its operation. */
async function requestVm(
  session: AzureSession,
  group: string,
  name: string,
  body: VirtualMachine,
): Promise<string | undefined> {
  try {
    // Without the condition, this would update a VM that the listing missed.
    const reply = await submit((options) =>
      createOrUpdate(session.arm, group, name, body, { ...options, ifNoneMatch: '*' }),
    );
    return reply.headers.get('azure-asyncoperation');
  } catch (error) {
    // Some subscriptions may not name the standard type without a feature flag, and get it by naming none.
    const isTypeRefused = error instanceof ArmError && hadNoEffect(error) && /securityType/i.test(error.message);
    if (!isTypeRefused || body.securityProfile?.securityType !== 'Standard') throw error;
    return requestVm(session, group, name, { ...body, securityProfile: undefined });
  }
}
