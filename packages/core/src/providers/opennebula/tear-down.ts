import * as z from 'zod';
import type { Cluster } from '../../model/cluster.ts';
import { MusterError } from '../../model/errors.ts';
import { listed } from '../../model/wording.ts';
import type { NetworkWatch } from '../contract.ts';
import { unlessMissing } from '../http/errors.ts';
import type { Vnet } from './catalogue.ts';
import { deleteVnet, listParts, reporter } from './network.ts';
import type { Session } from './session.ts';
import { element, repeated, vectors } from './xml.ts';

const mostNamed = 10;
const holders = { VM: 'VM', VNET: 'reservation', VROUTER: 'virtual router' };

const leasesSchema = z.object({
  VNET: element({ AR_POOL: element({ AR: repeated(element({ LEASES: element({ LEASE: vectors }) })) }) }),
});

/** The security group goes last, since it holds the blueprint. */
export async function tearDown(session: Session, cluster: Cluster, watch: NetworkWatch): Promise<void> {
  const tell = reporter(session, cluster, watch);
  const { groups, vnets } = await listParts(session, cluster.id);
  for (const vnet of vnets) {
    watch.signal.throwIfAborted();
    await requireVacant(session, cluster, vnet);
    tell('virtual network', 'DELETING', 'working');
    await deleteVnet(session, vnet, watch.signal);
    tell('virtual network', 'DELETED', 'done');
  }
  for (const { ID } of groups) {
    watch.signal.throwIfAborted();
    tell('security group', 'DELETING', 'working');
    await unlessMissing(session.change('one.secgroup.delete', Number(ID)));
    tell('security group', 'DELETED', 'done');
  }
}

/** OpenNebula would refuse too, but without saying what is in the way. */
async function requireVacant(session: Session, cluster: Cluster, { ID }: Vnet): Promise<void> {
  const reply = await unlessMissing(session.read(leasesSchema, 'one.vn.info', Number(ID)));
  const leases = reply?.VNET.AR_POOL.AR.flatMap(({ LEASES }) => LEASES.LEASE) ?? [];
  const names = leases.flatMap((lease) =>
    Object.entries(holders).flatMap(([key, noun]) => {
      if (lease[key] === undefined) return [];
      return lease[key] === '-1' ? `a hold on ${lease.IP}` : `${noun} ${lease[key]}`;
    }),
  );
  if (names.length === 0) return;
  const shown = [
    ...names.slice(0, mostNamed),
    ...(names.length > mostNamed ? [`${names.length - mostNamed} more`] : []),
  ];
  throw new MusterError(
    'conflict',
    `The network of ${cluster.name} cannot be deleted while it is used by ${listed(shown)}. Remove or detach what is not the cluster's.`,
  );
}
