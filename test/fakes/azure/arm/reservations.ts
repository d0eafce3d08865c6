import { referenced, references, types, type Kind } from './kind.ts';
import { page } from './paging.ts';
import { inGroup, route } from './route.ts';
import { ok, refuse, same } from './wire.ts';
import { parentIdOf, parentOfAction, type Resource, type World } from './world.ts';

const groupIdOfMachine = ({ properties }: Resource) => properties.capacityReservation?.capacityReservationGroup?.id;

function reservationOf(world: World, machine: Resource): Resource | undefined {
  const groupId = groupIdOfMachine(machine);
  if (!groupId) return undefined;
  return world
    .list(groupId, types.reservation)
    .find(
      ({ sku, zones }) =>
        same(sku.name, machine.properties.hardwareProfile.vmSize) && zones?.[0] === machine.zones?.[0],
    );
}

const associated = (world: World, reservation: Resource) =>
  world.usersOf(parentIdOf(reservation.id), types.machine).filter((it) => reservationOf(world, it) === reservation);

const allocated = (world: World, reservation: Resource) =>
  associated(world, reservation).filter(({ id }) => ![undefined, 'deallocated'].includes(world.notes(id).power));

/** Whether a machine is within what is reserved. One beyond that is accepted too, and placed as any other. */
export function isCovered(world: World, machine: Resource): boolean {
  const reservation = reservationOf(world, machine);
  if (!reservation) return false;
  const all = associated(world, reservation).map(({ id }) => id);
  return (all.includes(machine.id) ? all.indexOf(machine.id) : all.length) < reservation.sku.capacity;
}

export function checkReservation(world: World, machine: Resource): void {
  const { capacityReservation, priority, availabilitySet, proximityPlacementGroup } = machine.properties;
  if (!referenced(world, machine, capacityReservation?.capacityReservationGroup)) return;
  if (priority === 'Spot' || availabilitySet || proximityPlacementGroup)
    refuse(409, 'OperationNotAllowed', 'A reserved VM cannot be a spot VM, or in a set or a placement group.');
  if (!reservationOf(world, machine))
    refuse(409, 'OperationNotAllowed', "The group has no capacity reservation for the VM's size and zone.");
}

export const reservationGroups: Kind = {
  type: types.reservationGroup,
  actions: 'CapacityReservationGroups',
  lists: ['ListByResourceGroup', 'ListBySubscription'],
  isInstant: true,
};

export const reservations: Kind = {
  type: types.reservation,
  actions: 'CapacityReservations',
  isLocated: true,
};

const inReservationGroup = `GET ${inGroup}/providers/${types.reservationGroup}/{}/capacityReservations`;

export const reservationRoutes = [
  route('CapacityReservations_ListByCapacityReservationGroup', inReservationGroup, (world, call) =>
    page(world, call, world.list(world.get(parentOfAction(call.path)).id, types.reservation), (it) => it),
  ),
  route('CapacityReservations_Get', `${inReservationGroup}/{}`, (world, { path, url }) => {
    const it = world.get(path);
    const utilizationInfo = {
      currentCapacity: it.sku.capacity,
      virtualMachinesAllocated: references(allocated(world, it)) ?? [],
    };
    const isExpanded = same(url.searchParams.get('$expand') ?? '', 'instanceView');
    return ok({ ...it, properties: { ...it.properties, ...(isExpanded && { instanceView: { utilizationInfo } }) } });
  }),
];
