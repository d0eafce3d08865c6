import { disks, snapshots } from './disks.ts';
import { definitions, galleries, versions } from './galleries.ts';
import { addresses, interfaces } from './interfaces.ts';
import type { Kind } from './kind.ts';
import { availabilitySets, placementGroups } from './machine-parts.ts';
import { machines } from './machines.ts';
import { gateways, networks, securityGroups, subnets } from './networks.ts';
import { begin, type Operation } from './operations.ts';
import { applicationGroups, privateEndpoints } from './private-endpoints.ts';
import { checkCount } from './quotas.ts';
import { reservationGroups, reservations } from './reservations.ts';
import { routeTables } from './route-tables.ts';
import { storageAccounts } from './storage-accounts.ts';
import { refusalOf, refuse, same } from './wire.ts';
import { locations, nameOf, parentIdOf, typeOf, type Resource, type World } from './world.ts';

/** In the order in which a group's contents can be deleted. */
export const kinds: Kind[] = [
  machines,
  disks,
  snapshots,
  versions,
  definitions,
  galleries,
  availabilitySets,
  placementGroups,
  reservations,
  reservationGroups,
  privateEndpoints,
  storageAccounts,
  interfaces,
  networks,
  subnets,
  routeTables,
  gateways,
  addresses,
  securityGroups,
  applicationGroups,
];

/** A type that has no rules here is stored as it comes. */
const kindOf = (type: string): Kind => kinds.find((it) => same(it.type, type)) ?? { type, actions: 'Resources' };

export function checkedLocation(location?: string): string {
  const name = location?.toLowerCase().replaceAll(' ', '');
  if (!name) refuse(400, 'LocationRequired', 'The location property is required for this definition.');
  if (!locations.includes(name))
    refuse(400, 'LocationNotAvailableForResourceType', `The provided location '${location}' is not available.`);
  return name;
}

export function checkTags(tags: Record<string, string> = {}): void {
  if (Object.keys(tags).length > 50) refuse(400, 'TooManyTags', 'A resource can have at most 50 tags.');
  for (const [name, value] of Object.entries(tags)) {
    if (/[<>%&\\?/]/.test(name) || name.length > 512)
      refuse(400, 'InvalidTagNameCharacters', `The tag name '${name}' is too long or has reserved characters.`);
    if (String(value).length > 256)
      refuse(400, 'InvalidTagValueLength', `The value of the tag '${name}' is longer than 256 characters.`);
  }
}

/** Creates a resource, or replaces all that it had. */
export function put(world: World, path: string, body: any): { resource: Resource; operation: Operation } {
  const group = world.openGroup(path);
  const [kind, old] = [kindOf(typeOf(path)), world.find(path)];
  const isChild = kind.type.split('/').length > 2;
  if (isChild) world.get(parentIdOf(path));
  const id = old?.id ?? group.id + path.slice(group.id.length).replace(new RegExp(kind.type, 'i'), kind.type);
  const location = isChild && !kind.isLocated ? undefined : checkedLocation(body?.location);
  const resource = { ...structuredClone(body), id, name: nameOf(id), type: kind.type, location };
  resource.properties ??= {};
  if (!(kind.names ?? /^[a-z\d]([\w.-]{0,78}\w)?$/i).test(resource.name))
    refuse(400, 'InvalidResourceName', `Resource name ${resource.name} is invalid.`);
  if (old && old.location !== location)
    refuse(409, 'InvalidResourceLocation', `The resource '${old.name}' already exists in '${old.location}'.`);
  if (old?.properties.provisioningState === 'Deleting')
    refuse(409, 'OperationNotAllowed', `'${old.name}' is marked for deletion.`);
  checkTags(resource.tags);
  world.faults.subscription.enforcePolicies(resource);
  world.faults.subscription.requireRegistered(kind.type);
  if (!old) checkCount(world, resource);
  kind.admit?.(world, resource, old);
  const working = !old && kind === machines ? 'Creating' : 'Updating';
  resource.properties.provisioningState = kind.isInstant ? 'Succeeded' : working;
  const notes = world.notes(id);
  notes.createdTime ??= new Date().toISOString();
  notes.changedTime = new Date().toISOString();
  world.save(resource);
  return { resource, operation: begin(world, () => provision(world, kind, resource)) };
}

function provision(world: World, kind: Kind, resource: Resource): void {
  if (world.find(resource.id) !== resource || resource.properties.provisioningState === 'Deleting')
    refuse(409, 'OperationPreempted', 'A more recent operation took the place of this one.');
  const failure = refusalOf(() => kind.provision?.(world, resource));
  resource.properties.provisioningState = failure ? 'Failed' : 'Succeeded';
  world.notes(resource.id).failure = failure?.problem;
  if (failure) throw failure;
}

export function remove(world: World, resource: Resource): Operation {
  const kind = kindOf(resource.type);
  kind.guard?.(world, resource);
  resource.properties.provisioningState = 'Deleting';
  if (kind.isInstant) removeNow(world, resource);
  return begin(world, () => world.find(resource.id) === resource && removeNow(world, resource));
}

function removeNow(world: World, resource: Resource): void {
  const kind = kindOf(resource.type);
  kind.guard?.(world, resource);
  world.drop(resource.id);
  kind.release?.(world, resource);
}

/** Deletes all that can be deleted, in an order that works, and returns the refusals. */
export function removeAll(world: World, resources: Resource[]) {
  const rank = ({ type }: Resource) => kinds.findIndex((kind) => kind.type === type);
  return resources
    .toSorted((a, b) => rank(a) - rank(b))
    .flatMap((it) => refusalOf(() => world.find(it.id) && removeNow(world, it))?.problem ?? []);
}

export function view(world: World, resource: Resource): Resource {
  const kind = kindOf(resource.type);
  const properties = { ...resource.properties, ...kind.derived?.(world, resource) };
  if ([availabilitySets, placementGroups, reservationGroups].includes(kind)) delete properties.provisioningState;
  return { ...resource, properties };
}
