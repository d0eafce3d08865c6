import { referenced, references, refuseIfUsed, types, type Kind } from './kind.ts';
import { refuse } from './wire.ts';
import type { Resource, World } from './world.ts';

function guard(world: World, { id, name }: Resource): void {
  const [machine] = world.usersOf(id, types.machine);
  if (machine) refuse(409, 'OperationNotAllowed', `'${name}' cannot be deleted while VM ${machine.id} uses it.`);
}

const members = (world: World, { id }: Resource) => ({
  virtualMachines: references(world.usersOf(id, types.machine)) ?? [],
});

export const availabilitySets: Kind = {
  type: types.availabilitySet,
  actions: 'AvailabilitySets',
  lists: ['List', 'ListBySubscription'],
  isInstant: true,
  putStatus: 200,
  admit: (world, set) => void referenced(world, set, set.properties.proximityPlacementGroup),
  guard,
  derived: members,
};

export const placementGroups: Kind = {
  type: types.placementGroup,
  actions: 'ProximityPlacementGroups',
  lists: ['ListByResourceGroup', 'ListBySubscription'],
  isInstant: true,
  guard(world, group) {
    guard(world, group);
    refuseIfUsed(world.usersOf(group.id, types.availabilitySet), 'OperationNotAllowed', group);
  },
  derived: (world, group) => ({
    ...members(world, group),
    availabilitySets: references(world.usersOf(group.id, types.availabilitySet)) ?? [],
  }),
};
