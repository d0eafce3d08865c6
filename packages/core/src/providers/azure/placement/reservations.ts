import { get as getGroup } from '@azure/arm-compute/api/capacityReservationGroups';
import { get, listByCapacityReservationGroup } from '@azure/arm-compute/api/capacityReservations';
import type { VirtualMachine } from '@azure/arm-compute/models/compute';
import { printable } from '../../../base/wording.ts';
import { unlessMissing } from '../errors.ts';
import { isSame, keyOf, parseId, placeOf } from '../ids.ts';
import { collect } from '../pages.ts';
import type { AzureSession } from '../session.ts';

/** One reservation of a capacity reservation group, which has at most one for a size in a zone. */
export interface Reservation {
  groupId: string;
  name: string;
  type: string;
  /** Null in a regional group, whose VMs must name no zone. */
  zone: string | null;
  capacity: number;
}

/** Undefined if there is no such group. */
export async function listReservations({ arm }: AzureSession, groupId: string): Promise<Reservation[] | undefined> {
  const all = await unlessMissing(collect(listByCapacityReservationGroup(arm, ...placeOf(groupId))));
  return all?.map(({ name = '', sku, zones }) => ({
    groupId,
    name,
    type: sku.name ?? '',
    zone: zones?.[0] ?? null,
    capacity: sku.capacity ?? 0,
  }));
}

/** The reservations of a group that a cluster can use, or why it can use none. */
export async function lookUpGroup(session: AzureSession, groupId: string): Promise<Reservation[] | { fault: string }> {
  const { subscription, location } = session.settings;
  // A zone's number means another zone in each subscription.
  if (!isSame(parseId(groupId)?.subscription, subscription))
    return { fault: `${groupId} is in another subscription. Name a group of ${subscription}.` };
  const [group, reservations] = await Promise.all([
    unlessMissing(getGroup(session.arm, ...placeOf(groupId))),
    listReservations(session, groupId),
  ]);
  if (!group || !reservations)
    return {
      fault: `There is no capacity reservation group ${groupId}. Look its id up with \`az capacity reservation group list\`.`,
    };
  if (!isSame(group.location, location))
    return { fault: `${nameOfGroup(groupId)} is in ${printable(group.location)}. Name a group in ${location}.` };
  return reservations;
}

export function nameOfGroup(groupId: string): string {
  return printable(placeOf(groupId)[1]);
}

export function describeSlot({ type, zone }: Pick<Reservation, 'type' | 'zone'>): string {
  return printable(zone === null ? type : `${type} in zone ${zone}`);
}

export function groupOfVm({ capacityReservation }: VirtualMachine): string | undefined {
  return capacityReservation?.capacityReservationGroup?.id;
}

/**
 * How many more VMs it holds. Azure would take any number, and place the excess as ordinary VMs. It leaves out those
 * that are deallocated or not yet placed, so those among `ours` are counted too: they will want their room.
 */
export async function roomIn(
  { arm }: AzureSession,
  { groupId, name, type, zone, capacity }: Reservation,
  ours: readonly VirtualMachine[],
): Promise<number> {
  const { instanceView } = await get(arm, ...placeOf(groupId), name, { expand: 'instanceView' });
  const { currentCapacity = capacity, virtualMachinesAllocated = [] } = instanceView?.utilizationInfo ?? {};
  const waiting = ours.filter(
    (vm) =>
      isSame(groupOfVm(vm), groupId) && isSame(vm.hardwareProfile?.vmSize, type) && (vm.zones?.[0] ?? null) === zone,
  );
  const holders = new Set([...virtualMachinesAllocated, ...waiting].map(({ id }) => keyOf(id)));
  return Math.max(0, currentCapacity - holders.size);
}
