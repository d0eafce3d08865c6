import { MusterError } from '../../../base/errors.ts';
import { listed } from '../../../base/wording.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import { unlessMissing } from '../../../cloud/http/errors.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Vnet } from '../offerings.ts';
import type { OpenNebulaSession } from '../session.ts';
import { addressesOf } from './leases.ts';
import { listNetworkResources } from './listing.ts';
import { deleteVnet, reporter } from './prepare.ts';

const mostNamed = 10;

/** The security group goes last, since it holds the recovery metadata. */
export async function tearDown(session: OpenNebulaSession, cluster: Cluster, watch: NetworkWatch): Promise<void> {
  const emit = reporter(session, cluster, watch);
  const { groups, vnets } = await listNetworkResources(session, cluster.id);
  for (const vnet of vnets) {
    watch.signal.throwIfAborted();
    await requireUnused(session, cluster, vnet);
    emit('virtual network', 'DELETING', 'working');
    await deleteVnet(session, vnet, watch.signal);
    emit('virtual network', 'DELETED', 'done');
  }
  for (const { ID } of groups) {
    watch.signal.throwIfAborted();
    emit('security group', 'DELETING', 'working');
    await unlessMissing(session.change('one.secgroup.delete', Number(ID)));
    emit('security group', 'DELETED', 'done');
  }
}

/** OpenNebula would refuse too, but without saying what is in the way. */
async function requireUnused(session: OpenNebulaSession, cluster: Cluster, { ID }: Vnet): Promise<void> {
  const names = (await addressesOf(session, ID)).leases.map(({ holder }) => holder);
  if (names.length === 0) return;
  const shown = [
    ...names.slice(0, mostNamed),
    ...(names.length > mostNamed ? [`${names.length - mostNamed} more`] : []),
  ];
  throw new MusterError(
    'conflict',
    `The network of ${cluster.name} cannot be deleted while it is used by ${listed(shown)}. Remove or detach whatever does not belong to the cluster.`,
  );
}
