import { types } from './kind.ts';
import { checkedLocation, checkTags, kinds, removeAll } from './lifecycle.ts';
import { begin, resultLater } from './operations.ts';
import { page } from './paging.ts';
import { scopeOf } from './resource-routes.ts';
import { inGroup, inSubscription, route } from './route.ts';
import { keyIn, ok, refuse, same, type Call, type Reply } from './wire.ts';
import { groupType, locations, nameOf, tenant, type Resource, type World } from './world.ts';

/** What a generic list shows: no group, deployment or subnet. */
export const contentsOf = (world: World, scope: string) =>
  world.list(scope).filter(({ type }) => ![groupType, types.deployment, types.subnet].includes(type));

function filtered({ url }: Call, resources: Resource[]): Resource[] {
  const filter = url.searchParams.get('$filter');
  if (!filter) return resources;
  const [, name, value] = /^tagName eq '([^']*)'(?: and tagValue eq '([^']*)')?$/i.exec(filter) ?? [];
  const [, field, wanted] = /^(resourceType|name|location) eq '([^']*)'$/i.exec(filter) ?? [];
  if (field) return resources.filter((it) => same(it[keyIn(it, field) ?? 'type'], wanted));
  if (!name) refuse(400, 'InvalidFilterInQueryString', `Invalid $filter '${filter}' specified in the query string.`);
  return resources.filter(({ tags }) => {
    const key = keyIn(tags, name);
    return key && (value === undefined || tags![key] === value);
  });
}

function listResources(world: World, call: Call): Reply {
  const scope = scopeOf(call);
  if (scope.split('/').length > 3) world.group(scope);
  const expand = call.url.searchParams.get('$expand')?.split(',') ?? [];
  // Azure leaves the tags out of a list that is filtered by a tag.
  const hidesTags = /tagName/i.test(call.url.searchParams.get('$filter') ?? '');
  const listed = contentsOf(world, scope).filter(({ type }) => type !== world.faults.unlistedType);
  return page(world, call, filtered(call, listed), (resource) => {
    const { id, name, type, location, tags, sku, plan, managedBy, properties } = resource;
    const { createdTime, changedTime } = world.notes(id);
    const extras = Object.entries({ createdTime, changedTime, provisioningState: properties.provisioningState });
    const asked = Object.fromEntries(extras.filter(([key]) => expand.includes(key)));
    return { id, name, type, location, sku, plan, managedBy, tags: hidesTags ? undefined : tags, ...asked };
  });
}

function putGroup(world: World, { path, body }: Call): Reply {
  const old = world.find(path) && world.openGroup(path);
  const id = old?.id ?? path.replace(/resourcegroups/i, 'resourceGroups');
  const [name, location] = [nameOf(id), checkedLocation(body?.location)];
  if (!/^[\p{L}\d_().-]{1,90}$/u.test(name) || name.endsWith('.'))
    refuse(400, 'InvalidResourceGroup', `The resource group name '${name}' is invalid.`);
  if (old && old.location !== location)
    refuse(409, 'InvalidResourceGroupLocation', `The resource group already exists in location '${old.location}'.`);
  checkTags(body.tags);
  world.faults.subscription.enforcePolicies({ id, location, tags: body.tags });
  const properties = { provisioningState: 'Succeeded' };
  const group = world.save({ id, name, type: groupType, location, tags: body.tags, properties });
  return { status: old ? 200 : 201, body: group };
}

/** Takes all that the group holds, whoever made it. */
function deleteGroup(world: World, call: Call): Reply {
  const group = world.group(call.path);
  group.properties.provisioningState = 'Deleting';
  const operation = begin(world, () => {
    if (world.find(group.id) !== group) return;
    const details = removeAll(world, contentsOf(world, group.id));
    if (details.length > 0) {
      group.properties.provisioningState = 'Succeeded';
      refuse(409, 'ResourceGroupDeletionBlocked', `Some of '${group.name}' could not be deleted.`, { details });
    }
    for (const { id } of [...world.list(group.id), group]) world.drop(id);
  });
  return resultLater(call, operation);
}

function patchTags(world: World, { path, body }: Call): Reply {
  const resource = world.get(path.replace(/\/providers\/Microsoft.Resources\/tags\/default$/i, ''));
  const [old, given] = [resource.tags ?? {}, body.properties.tags];
  const kept = Object.fromEntries(Object.entries(old).filter(([key]) => !keyIn(given, key)));
  const tags = { merge: { ...kept, ...given }, delete: kept }[String(body.operation).toLowerCase()] ?? given;
  checkTags(tags);
  world.faults.subscription.enforcePolicies({ ...resource, tags });
  resource.tags = tags;
  return ok({ id: path, name: 'default', type: 'Microsoft.Resources/tags', properties: { tags } });
}

function describeProvider(world: World, { path }: Call, { namespace }: Record<string, string>): Reply {
  const resourceTypes = kinds
    .filter(({ type }) => same(type.split('/')[0], namespace))
    .map(({ type }) => ({ resourceType: type.slice(namespace.length + 1), locations, apiVersions: ['2024-03-01'] }));
  const isRegistered = !world.faults.subscription.unregistered.includes(namespace);
  return ok({ id: path, namespace, registrationState: isRegistered ? 'Registered' : 'NotRegistered', resourceTypes });
}

function listPermissions({ faults }: World, { path }: Call): Reply {
  const roles = faults.subscription.rolesAt(path) ?? faults.permissions;
  return ok({ value: roles.map(({ actions, notActions }) => ({ actions, notActions })) });
}

export const groupRoutes = [
  route('Subscriptions_Get', 'GET /subscriptions/{subscriptionId}', (_, { path }, { subscriptionId }) =>
    ok({ id: path, subscriptionId, tenantId: tenant, displayName: 'Testing', state: 'Enabled' }),
  ),
  route('Providers_Get', `GET ${inSubscription}/providers/{namespace}`, describeProvider),
  route('ResourceGroups_List', `GET ${inSubscription}/resourceGroups`, (world, call) =>
    page(world, call, filtered(call, world.list(call.path, groupType))),
  ),
  route('ResourceGroups_CheckExistence', `HEAD ${inGroup}`, (world, { path }) => ({
    status: world.find(path) ? 204 : 404,
  })),
  route(
    'Permissions_ListForResourceGroup',
    `GET ${inGroup}/providers/Microsoft.Authorization/permissions`,
    listPermissions,
  ),
  route('Permissions_List', `GET ${inSubscription}/providers/Microsoft.Authorization/permissions`, listPermissions),
  route('ResourceGroups_Get', `GET ${inGroup}`, (world, { path }) => ok(world.group(path))),
  route('ResourceGroups_CreateOrUpdate', `PUT ${inGroup}`, putGroup),
  route('ResourceGroups_Update', `PATCH ${inGroup}`, (world, call) =>
    putGroup(world, { ...call, body: { ...world.group(call.path), ...call.body } }),
  ),
  route('ResourceGroups_Delete', `DELETE ${inGroup}`, deleteGroup),
  route('Resources_List', `GET ${inSubscription}/resources`, listResources),
  route('Resources_ListByResourceGroup', `GET ${inGroup}/resources`, listResources),
  route('Tags_UpdateAtScope', `PATCH ${inGroup}(/.+)?/providers/Microsoft.Resources/tags/default`, patchTags),
];
