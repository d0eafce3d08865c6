import { listAll } from '@azure/arm-compute/api/virtualMachines';
import type { VirtualMachine } from '@azure/arm-compute/models/compute';
import { list as listInterfaces } from '@azure/arm-network/api/networkInterfaces';
import { list as listAddresses } from '@azure/arm-network/api/publicIPAddresses';
import { printable } from '../../base/wording.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Machine } from '../../model/inventory.ts';
import type { Market } from '../../model/placement.ts';
import { isSame, keyOf, parseId } from './ids.ts';
import { collect, collectInGroup } from './pages.ts';
import { groupOfVm } from './placement/reservations.ts';
import type { AzureSession } from './session.ts';
import { stateOf, type VmStatus, vmStatusOf } from './states.ts';
import { isOwnedBy, tagKeys, tagOf } from './tags.ts';

/** What is known of a VM whoever's it is. `id` is its resource id in lower case. */
export type VmFacts = Omit<Machine, 'clusterId' | 'clusterName' | 'pool' | 'number' | 'labelled'>;

type VmAddresses = Pick<Machine, 'privateIp' | 'publicIp'>;

export async function listMachines(session: AzureSession, cluster?: Cluster): Promise<Machine[]> {
  const isWanted = (vm: VirtualMachine): boolean =>
    cluster
      ? isOwnedBy(cluster.id, vm)
      : tagOf(vm, tagKeys.cluster) !== undefined && isSame(vm.location, session.settings.location);
  return (await describeVms(session, isWanted)).map(toMachine);
}

export function toMachine({ vm, facts }: { vm: VirtualMachine; facts: VmFacts }): Machine {
  const pool = printable(tagOf(vm, tagKeys.pool) ?? '');
  const number = tagOf(vm, tagKeys.number) ?? '';
  const alias = tagOf(vm, tagKeys.alias);
  return {
    ...facts,
    clusterId: tagOf(vm, tagKeys.cluster) ?? '',
    clusterName: tagOf(vm, tagKeys.clusterName),
    pool: pool || 'unknown',
    number: pool && /^\d{1,9}$/.test(number) ? Number(number) : 0,
    alias: alias === undefined ? undefined : printable(alias),
    labelled: true,
  };
}

/** Of a VM's interfaces, or an interface's configurations. An only one need not say that it is primary. */
export function primaryOf<T extends { primary?: boolean | undefined }>(parts: T[] = []): T | undefined {
  return parts.find(({ primary }) => primary) ?? parts[0];
}

/** The subscription's VMs that pass a test, so that one that was moved to another group is still found. */
export async function describeVms(
  session: AzureSession,
  isWanted: (vm: VirtualMachine) => boolean,
): Promise<{ vm: VirtualMachine; facts: VmFacts }[]> {
  // Pages are not one snapshot, and a machine that is listed twice would look like a duplicate.
  const vms = new Map((await collect(listAll(session.arm))).filter(isWanted).map((vm) => [keyOf(vm.id), vm]));
  if (vms.size === 0) return [];
  const [views, addresses] = await Promise.all([listViews(session), addressesOf(session, [...vms.values()])]);
  return [...vms].map(([id, vm]) => ({
    vm,
    facts: {
      id,
      ...stateOf(vmStatusOf(vm, views.get(id)?.instanceView)),
      type: printable(vm.hardwareProfile?.vmSize ?? 'unknown'),
      image: imageOf(vm),
      ...(isSame(vm.storageProfile?.osDisk?.osType, 'Windows') && { windows: true }),
      zone: vm.zones?.[0] ?? null,
      market: marketOf(vm),
      ...(addresses.get(id) ?? { privateIp: null, publicIp: null }),
      createdAt: vm.timeCreated?.getTime() ?? 0,
    },
  }));
}

function marketOf(vm: VirtualMachine): Market {
  // Low is the older name.
  if (/^(spot|low)$/i.test(vm.priority ?? '')) return 'spot';
  return groupOfVm(vm) === undefined ? 'on-demand' : 'reserved';
}

function imageOf({ storageProfile }: VirtualMachine): string | undefined {
  const { id, publisher, offer, sku, version, exactVersion = version } = storageProfile?.imageReference ?? {};
  const image = id ?? (publisher && [publisher, offer, sku, exactVersion].join('/'));
  return image && printable(image);
}

/** Only this listing has power states, and it has no tags. `$expand=instanceView` serves scale sets alone. */
async function listViews({ arm }: AzureSession): Promise<Map<string, VirtualMachine>> {
  return new Map((await collect(listAll(arm, { statusOnly: 'true' }))).map((vm) => [keyOf(vm.id), vm]));
}

/** Of every VM in the subscription, by id. */
export async function listConditions(session: AzureSession): Promise<Map<string, VmStatus>> {
  return new Map([...(await listViews(session))].map(([id, vm]) => [id, vmStatusOf(vm, vm.instanceView)]));
}

function groupsOf(ids: (string | undefined)[]): string[] {
  return [...new Set(ids.flatMap((id) => parseId(keyOf(id))?.group ?? []))];
}

async function addressesOf({ arm }: AzureSession, vms: VirtualMachine[]): Promise<Map<string, VmAddresses>> {
  const inGroups = async <T>(ids: (string | undefined)[], list: (group: string) => AsyncIterable<T>): Promise<T[]> =>
    (await Promise.all(groupsOf(ids).map((group) => collectInGroup(list(group))))).flat();

  const homes = vms.flatMap(({ id, networkProfile }) => [id, networkProfile?.networkInterfaces?.[0]?.id]);
  const attached = (await inGroups(homes, (group) => listInterfaces(arm, group))).flatMap((nic) => {
    const configuration = primaryOf(nic.ipConfigurations);
    return nic.virtualMachine && configuration ? [{ nic, configuration }] : [];
  });
  const publicIds = attached.map(({ configuration }) => configuration.publicIPAddress?.id);
  const addresses = await inGroups(publicIds, (group) => listAddresses(arm, group));
  const publicIps = new Map(addresses.map(({ id, ipAddress }) => [keyOf(id), ipAddress]));
  return new Map(
    // A VM's primary interface comes last, and so wins.
    attached
      .toSorted((a, b) => Number(a.nic.primary ?? false) - Number(b.nic.primary ?? false))
      .map(({ nic, configuration }) => [
        keyOf(nic.virtualMachine?.id),
        {
          privateIp: configuration.privateIPAddress || null,
          publicIp: publicIps.get(keyOf(configuration.publicIPAddress?.id)) || null,
        },
      ]),
  );
}
