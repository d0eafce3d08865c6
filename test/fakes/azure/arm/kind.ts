import { refuse } from './wire.ts';
import type { Resource, World } from './world.ts';

/** What sets one type of resource apart. A new type is one of these, and a line in `lifecycle.ts`. */
export interface Kind {
  type: string;
  /** The first half of its operations' ids. */
  actions: string;
  /** The second halves for listing a group and a subscription, if not `List` and `ListAll`. */
  lists?: [string, string];
  names?: RegExp;
  /** It has a location, though it is a part of another. */
  isLocated?: boolean;
  /** Changes end with their reply. */
  isInstant?: boolean;
  /** The status of a PUT, if not 201 for a new resource and 200 for an old one. */
  putStatus?: number;
  /** Refuses a PUT, or fills in what Azure adds. */
  admit?(world: World, resource: Resource, old?: Resource): void;
  /** The work after the reply. A refusal here leaves the resource, as failed. */
  provision?(world: World, resource: Resource): void;
  /** Refuses a PATCH of more than tags, or answers with the work after the reply. */
  patch?(world: World, resource: Resource, body: any): () => void;
  /** Refuses a DELETE. */
  guard?(world: World, resource: Resource): void;
  /** Follows its removal. */
  release?(world: World, resource: Resource): void;
  /** Properties that are worked out at each read. */
  derived?(world: World, resource: Resource): object;
}

export const types = {
  network: 'Microsoft.Network/virtualNetworks',
  subnet: 'Microsoft.Network/virtualNetworks/subnets',
  securityGroup: 'Microsoft.Network/networkSecurityGroups',
  gateway: 'Microsoft.Network/natGateways',
  address: 'Microsoft.Network/publicIPAddresses',
  interface: 'Microsoft.Network/networkInterfaces',
  routeTable: 'Microsoft.Network/routeTables',
  gallery: 'Microsoft.Compute/galleries',
  definition: 'Microsoft.Compute/galleries/images',
  version: 'Microsoft.Compute/galleries/images/versions',
  machine: 'Microsoft.Compute/virtualMachines',
  disk: 'Microsoft.Compute/disks',
  snapshot: 'Microsoft.Compute/snapshots',
  availabilitySet: 'Microsoft.Compute/availabilitySets',
  placementGroup: 'Microsoft.Compute/proximityPlacementGroups',
  reservationGroup: 'Microsoft.Compute/capacityReservationGroups',
  reservation: 'Microsoft.Compute/capacityReservationGroups/capacityReservations',
  deployment: 'Microsoft.Resources/deployments',
};

/** Follows a reference, if there is one. Its target must exist, in the same region. */
export function referenced(world: World, from: Resource, reference?: { id?: string }): Resource | undefined {
  if (!reference) return undefined;
  if (!/^\/subscriptions\/[^/]+\/resourceGroups\/[^/]+\/providers\//i.test(reference.id ?? ''))
    refuse(400, 'LinkedInvalidPropertyId', `Property id '${reference.id}' is not a resource id.`);
  const target = world.find(reference.id);
  if (target && (!target.location || !from.location || target.location === from.location)) return target;
  const message = `Resource ${reference.id} referenced by resource ${from.id} was not found in its region.`;
  return refuse(400, 'InvalidResourceReference', message);
}

export function refuseIfUsed(users: Resource[], code: string, { id }: Resource): void {
  if (users.length > 0) refuse(400, code, `${id} is in use by ${users[0].id} and cannot be deleted.`);
}

export const references = (resources: Resource[]) =>
  resources.length > 0 ? resources.map(({ id }) => ({ id })) : undefined;
