import { put, view } from './lifecycle.ts';
import { resultLater } from './operations.ts';
import { page } from './paging.ts';
import { inGroup, route } from './route.ts';
import { accountType, refuseIfBusy } from './storage-accounts.ts';
import { ok, refuse, type Call } from './wire.ts';
import { nameOf, type Resource, type World } from './world.ts';

/** An account's shares are no resources of their own: no listing of a group has them, and they go with it. */
const sharesOf = (world: World, id: string): Map<string, Resource> => (world.notes(id).shares ??= new Map());

function accountOf(world: World, { path }: Call): Resource {
  const id = path.replace(/\/fileServices\/.*$/i, '');
  world.group(id);
  const account = world.find(id) ?? refuse(404, 'ParentResourceNotFound', `The account '${nameOf(id)}' was not found.`);
  refuseIfBusy(account, 'StorageAccountIsNotProvisioned');
  return account;
}

const shareAt = (world: World, call: Call) =>
  sharesOf(world, accountOf(world, call).id).get(nameOf(call.path)) ??
  refuse(404, 'ShareNotFound', 'The specified share does not exist.');

function checkQuota({ shareQuota }: any): void {
  if (!(shareQuota >= 100 && shareQuota <= 102_400))
    refuse(400, 'InvalidHeaderValue', 'The value for one of the HTTP headers is not in the correct format.');
}

const account = `${inGroup}/providers/${accountType}/{}`;
const shares = `${account}/fileServices/default/shares`;

/** Storage makes an account behind a bare 202, and does everything else at once. */
export const storageRoutes = [
  route('StorageAccounts_GetProperties', `GET ${account}`, (world, { path }) => ok(view(world, world.get(path)))),
  route('StorageAccounts_Create', `PUT ${account}`, (world, call) =>
    resultLater(call, put(world, call.path, call.body).operation),
  ),
  route('StorageAccounts_Delete', `DELETE ${account}`, (world, { path }) => {
    world.group(path);
    const found = world.find(path);
    if (!found) return { status: 204 };
    refuseIfBusy(found, 'StorageAccountOperationInProgress');
    world.drop(path);
    return ok();
  }),
  route('FileShares_List', `GET ${shares}`, (world, call) =>
    page(world, call, [...sharesOf(world, accountOf(world, call).id).values()]),
  ),
  route('FileShares_Get', `GET ${shares}/{}`, (world, call) => ok(shareAt(world, call))),
  route('FileShares_Create', `PUT ${shares}/{name}`, (world, call, { name }) => {
    const { id, kind } = accountOf(world, call);
    const { properties } = call.body;
    if (sharesOf(world, id).has(name)) refuse(409, 'ShareAlreadyExists', 'The specified share already exists.');
    if (properties.enabledProtocols === 'NFS' && kind !== 'FileStorage')
      refuse(400, 'InvalidHeaderValue', 'Only a FileStorage account has NFS shares.');
    checkQuota(properties);
    const type = `${accountType}/fileServices/shares`;
    sharesOf(world, id).set(name, { id: `${id}/fileServices/default/shares/${name}`, name, type, properties });
    return { status: 201, body: shareAt(world, call) };
  }),
  route('FileShares_Update', `PATCH ${shares}/{}`, (world, call) => {
    const share = shareAt(world, call);
    checkQuota(call.body.properties);
    Object.assign(share.properties, call.body.properties);
    return ok(share);
  }),
  route('FileShares_Delete', `DELETE ${shares}/{name}`, (world, call, { name }) => ({
    status: sharesOf(world, accountOf(world, call).id).delete(name) ? 200 : 204,
  })),
];
