import { MusterError } from '../../base/errors.ts';
import { printable } from '../../base/wording.ts';
import type { NetworkWatch } from '../../cloud/contract.ts';
import { unlessMissing } from '../../cloud/http/errors.ts';
import { unpackBlueprint } from '../../cloud/packed-blueprint.ts';
import type { Blueprint } from '../../model/blueprint.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { NetworkStack, StackEvent } from '../../model/inventory.ts';
import { type Group, groups, type Vnet, vnets } from './catalogue.ts';
import { detailsOf, joinedBy } from './details.ts';
import { groupTemplate, partName, vnetTemplate } from './network-template.ts';
import { listAll } from './pages.ts';
import type { Session } from './session.ts';
import { traits } from './traits.ts';
import { type Vector, writeTemplate } from './xml.ts';

// A failed update, 6, leaves a network usable.
const vnetStates: NetworkStack['state'][] = [
  'creating',
  'ready',
  'creating',
  'deleting',
  'deleting',
  'failed',
  'ready',
];

export interface Parts {
  groups: Group[];
  vnets: Vnet[];
}

/** What the user owns of one cluster, or of any. */
export async function listParts(session: Session, clusterId?: string): Promise<Parts> {
  const isWanted = ({ TEMPLATE: { MUSTER_CLUSTER: id } }: Group | Vnet): boolean =>
    id !== undefined && id === (clusterId ?? id);
  const [allGroups, allVnets] = await Promise.all([listAll(session, groups, 'mine'), listAll(session, vnets, 'mine')]);
  return { groups: allGroups.filter(isWanted), vnets: allVnets.filter(isWanted) };
}

/** The cluster's security group, and the interfaces of a pool's nodes. A private address is in the first. */
export async function requireNetworks(
  session: Session,
  cluster: Cluster,
  pool = '',
): Promise<{ group: Group; interfaces: Vector[]; privateNetwork: string }> {
  const parts = await listParts(session, cluster.id);
  const [group] = parts.groups;
  const own = parts.vnets.filter((vnet) => stateOf(vnet) === 'ready').map(({ ID }) => ({ NETWORK_ID: ID }));
  const interfaces = cluster.template.network.kind === 'own' ? own.slice(0, 1) : joinedBy(cluster, pool);
  const privateNetwork = interfaces[0]?.NETWORK_ID;
  if (!group || privateNetwork === undefined)
    throw new MusterError('conflict', `The network of ${cluster.name} is missing. Make it again with \`muster up\`.`);
  return { group, interfaces, privateNetwork };
}

function stateOf({ STATE }: Vnet): NetworkStack['state'] {
  return vnetStates[STATE] ?? 'creating';
}

function failureOf({ ID, TEMPLATE }: Vnet): string {
  return printable(TEMPLATE.ERROR ?? `The virtual network ${ID} is in the state ERROR.`);
}

export async function listNetworks(session: Session, cluster?: Cluster): Promise<NetworkStack[]> {
  const parts = await listParts(session, cluster?.id);
  const clusterIds = new Set(
    [...parts.groups, ...parts.vnets].flatMap(({ TEMPLATE }) => TEMPLATE.MUSTER_CLUSTER ?? []),
  );
  return [...clusterIds].map((clusterId) => {
    const group = parts.groups.find(({ TEMPLATE }) => TEMPLATE.MUSTER_CLUSTER === clusterId);
    const vnet = parts.vnets.find(({ TEMPLATE }) => TEMPLATE.MUSTER_CLUSTER === clusterId);
    const { NAME: id = clusterId, TEMPLATE: tags } = group ?? vnet ?? {};
    return { id: printable(id), clusterId, clusterName: tags?.MUSTER_CLUSTER_NAME, ...conditionOf(group, vnet) };
  });
}

function conditionOf(group: Group | undefined, vnet: Vnet | undefined): Pick<NetworkStack, 'state' | 'reason'> {
  if (!group) return { state: 'failed', reason: 'Its security group is gone.' };
  if (!vnet) return { state: group.TEMPLATE.MUSTER_NETWORK === 'own' ? 'creating' : 'ready', reason: null };
  const state = stateOf(vnet);
  return { state, reason: state === 'failed' ? failureOf(vnet) : null };
}

export async function recall(session: Session, clusterId: string): Promise<Blueprint | null> {
  const [group] = (await listParts(session, clusterId)).groups;
  if (!group) return null;
  const { MUSTER_FORMAT: Format, MUSTER_BLUEPRINT: Blueprint } = group.TEMPLATE;
  return unpackBlueprint(() => ({ Format, Blueprint }), `The security group ${group.ID}`);
}

export function reporter(session: Session, cluster: Cluster, { report }: NetworkWatch) {
  return (type: string, status: string, phase: StackEvent['phase'], reason: string | null = null): void =>
    report({ at: session.clock.now(), resource: partName(cluster), type, status, phase, reason });
}

export async function prepare(session: Session, cluster: Cluster, watch: NetworkWatch): Promise<void> {
  const { network } = cluster.template;
  const tell = reporter(session, cluster, watch);
  watch.signal.throwIfAborted();
  tell('security group', 'CREATING', 'working');
  if ((await listParts(session, cluster.id)).groups.length === 0)
    await session.change('one.secgroup.allocate', writeTemplate(groupTemplate(cluster)));
  tell('security group', 'READY', 'done');
  if (network.kind === 'existing') return;

  tell('virtual network', 'CREATING', 'working');
  for (let made = false; ;) {
    watch.signal.throwIfAborted();
    const [vnet] = (await listParts(session, cluster.id)).vnets;
    if (!vnet) {
      if (made) throw new MusterError('conflict', `The network of ${cluster.name} was deleted as it was being made.`);
      const extra = writeTemplate(vnetTemplate(cluster, network.subnet));
      const source = Number(detailsOf(cluster).networkTemplate ?? -1);
      await session.change('one.vntemplate.instantiate', source, partName(cluster), extra);
      made = true;
      continue;
    }
    if (stateOf(vnet) === 'ready') return tell('virtual network', 'READY', 'done');
    if (stateOf(vnet) === 'failed' && made) {
      tell('virtual network', 'ERROR', 'failed', failureOf(vnet));
      throw new MusterError('invalid', `OpenNebula could not make the network of ${cluster.name}: ${failureOf(vnet)}`);
    }
    if (stateOf(vnet) === 'failed') await deleteVnet(session, vnet, watch.signal);
    else await session.clock.sleep(traits.pollMs, watch.signal);
  }
}

/** Waits until it is gone. One that a driver is still making cannot be deleted yet. */
export async function deleteVnet(session: Session, { ID }: Vnet, signal: AbortSignal): Promise<void> {
  for (let asked = false; ;) {
    const vnet = (await listAll(session, vnets, 'mine')).find((other) => other.ID === ID);
    if (!vnet) return;
    const state = stateOf(vnet);
    if (state === 'failed' && asked)
      throw new MusterError('conflict', `OpenNebula could not delete the virtual network ${ID}: ${failureOf(vnet)}`);
    if (!asked && (state === 'ready' || state === 'failed')) {
      await unlessMissing(session.change('one.vn.delete', Number(ID))).catch((error: unknown) => {
        // A repeat of a call whose reply was lost finds the deletion under way.
        if (!(error instanceof MusterError && /wrong state (LOCK_DELETE|DONE)/.test(error.message))) throw error;
      });
      asked = true;
    } else await session.clock.sleep(traits.pollMs, signal);
  }
}
