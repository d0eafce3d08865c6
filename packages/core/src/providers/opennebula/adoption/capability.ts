import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { Adoption } from '../../../cloud/adoption.ts';
import { requireAdoptable } from '../../../cloud/ownership.ts';
import type { Cluster, NodeRef } from '../../../model/cluster.ts';
import type { Machine } from '../../../model/inventory.ts';
import { detailsOf, joinedBy } from '../details.ts';
import { currentUser } from '../identity.ts';
import { findVm, machineOf, type Vm } from '../machines.ts';
import type { OpenNebulaSession } from '../session.ts';
import { vmStateOf } from '../states.ts';
import { nodeAttributes } from '../tags.ts';
import { updateWays, writeTemplate } from '../xml.ts';

export function openAdoption(session: OpenNebulaSession): Adoption {
  return {
    serialIds: true,
    find: (ids) => session.attempt('look up the VMs', find(session, ids)),
    async adopt(cluster, node, { signal }) {
      signal.throwIfAborted();
      await session.attempt(`tag VM ${node.id}`, adopt(session, cluster, node));
    },
  };
}

async function find(session: OpenNebulaSession, ids: readonly string[]): Promise<Map<string, Machine>> {
  const user = await currentUser(session);
  const found = await Promise.all(ids.map(async (id) => ({ id, vm: await findLiving(session, user, id) })));
  return new Map(found.flatMap(({ id, vm }) => (vm ? [[id, machineOf(vm)] as const] : [])));
}

/** Only the user's own VMs are listed, so another's would be lost as soon as it was tagged. */
async function findLiving(
  session: OpenNebulaSession,
  user: { ID: string; NAME: string },
  id: string,
): Promise<Vm | undefined> {
  const vm = await findVm(session, id);
  if (!vm || vmStateOf(vm).state === 'gone') return undefined;
  if (vm.UID === user.ID) return vm;
  throw new MusterError(
    'invalid',
    printable(`VM ${id} belongs to user ${vm.UID}, and not to ${user.NAME}. Sign in as its owner, and try again.`),
  );
}

async function adopt(session: OpenNebulaSession, cluster: Cluster, node: NodeRef & { id: string }): Promise<void> {
  const vm = await findLiving(session, await currentUser(session), node.id);
  if (!vm) throw new MusterError('invalid', printable(`VM ${node.id} no longer exists.`));
  const { MUSTER_CLUSTER: id, MUSTER_CLUSTER_NAME: name } = vm.USER_TEMPLATE;
  requireAdoptable(cluster, `VM ${vm.ID}`, { id, name });

  const attached = vm.TEMPLATE.NIC.flatMap(({ NETWORK_ID }) => NETWORK_ID ?? []);
  // A cluster that was adopted without its template has no networks on record.
  const isResolved = cluster.resolution.details !== null;
  const publicNetwork = isResolved ? detailsOf(cluster).publicNetwork : null;
  const usual = (isResolved ? joinedBy(cluster, node.pool) : []).find(({ NETWORK_ID = '' }) =>
    attached.includes(NETWORK_ID),
  );
  const attributes = nodeAttributes(cluster, node, {
    privateNetwork: usual?.NETWORK_ID ?? attached.find((it) => it !== publicNetwork) ?? attached[0],
    publicNetwork: attached.find((it) => it === publicNetwork) ?? null,
  });
  await session.change('one.vm.update', Number(vm.ID), writeTemplate(attributes), updateWays.merge);
}
