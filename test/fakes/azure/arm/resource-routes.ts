import type { Kind } from './kind.ts';
import { checkTags, kinds, put, remove, view } from './lifecycle.ts';
import { begin, underWay } from './operations.ts';
import { page } from './paging.ts';
import { inGroup, inSubscription, route, type Route } from './route.ts';
import { ok, refuse, type Call, type Reply } from './wire.ts';
import { typeOf, type World } from './world.ts';

export const scopeOf = ({ path }: Call) => path.replace(/\/(providers\/[^/]+\/[^/]+|resources|subnets)$/i, '');

function answerPut(world: World, call: Call, kind?: Kind): Reply {
  const isNew = !world.find(call.path);
  if (!isNew && call.headers['if-none-match'] === '*')
    refuse(412, 'PreconditionFailed', 'The resource exists, and If-None-Match is *.');
  if (call.headers['if-match'] && call.headers['if-match'] !== world.find(call.path)?.etag)
    refuse(412, 'PreconditionFailed', 'The resource has changed since it was read.');
  const { resource, operation } = put(world, call.path, call.body);
  const reply = { status: kind?.putStatus ?? (isNew ? 201 : 200), body: view(world, resource) };
  return kind?.isInstant ? reply : underWay(call, resource, operation, reply);
}

function answerDelete(world: World, call: Call, kind?: Kind): Reply {
  world.group(call.path);
  const resource = world.find(call.path);
  if (!resource) return { status: 204 };
  const operation = remove(world, resource);
  return kind?.isInstant ? ok() : underWay(call, resource, operation, { status: 202 });
}

function answerPatch(world: World, call: Call, kind?: Kind): Reply {
  const { path, body } = call;
  const resource = world.get(path);
  const isOfTags = !body.sku && Object.keys(body.properties ?? {}).length === 0;
  if (!isOfTags && !kind?.patch)
    refuse(501, 'NotInTheStandIn', `The stand-in patches only the tags of ${typeOf(path)}.`);
  checkTags(body.tags);
  resource.tags = body.tags ?? resource.tags;
  if (isOfTags) return ok(view(world, resource));
  const work = kind!.patch!(world, resource, body);
  resource.properties.provisioningState = 'Updating';
  const operation = begin(world, () => {
    world.failIfDoomed(resource);
    work();
    resource.properties.provisioningState = 'Succeeded';
  });
  return underWay(call, resource, operation, { status: kind!.putStatus ?? 200, body: view(world, resource) });
}

function routesOfOne(actions: string, path: string, kind?: Kind): Route[] {
  return [
    route(`${actions}_Get`, `GET ${path}`, (world, call) => ok(view(world, world.get(call.path)))),
    route(`${actions}_CreateOrUpdate`, `PUT ${path}`, (world, call) => answerPut(world, call, kind)),
    route(`${actions}_Update${kind?.type.includes('.Network/') ? 'Tags' : ''}`, `PATCH ${path}`, (world, call) =>
      answerPatch(world, call, kind),
    ),
    route(`${actions}_Delete`, `DELETE ${path}`, (world, call) => answerDelete(world, call, kind)),
  ];
}

function routesOf(kind: Kind): Route[] {
  const { type, actions, lists = ['List', 'ListAll'] } = kind;
  const [namespace, ...levels] = type.split('/');
  const collection = `providers/${namespace}/${levels.join('/{}/')}`;
  const list = (world: World, call: Call) => {
    const scope = scopeOf(call);
    if (scope.split('/').length > 3) world.get(scope);
    return page(world, call, world.list(scope, type), (it) => view(world, it));
  };
  return [
    route(`${actions}_${lists[0]}`, `GET ${inGroup}/${collection}`, list),
    route(`${actions}_${lists[1]}`, `GET ${inSubscription}/${collection}`, list),
    ...routesOfOne(actions, `${inGroup}/${collection}/{}`, kind),
  ];
}

export const resourceRoutes = [
  ...kinds.flatMap(routesOf),
  ...routesOfOne('Resources', `${inGroup}/providers/{}/{}/{}(/{}/{})*`),
];
