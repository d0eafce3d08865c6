import { randomUUID } from 'node:crypto';
import { route } from './route.ts';
import { ok, refusalOf, refuse, type ArmError, type Call, type Reply } from './wire.ts';
import type { Resource, World } from './world.ts';

export interface Operation {
  name: string;
  startTime: string;
  endTime?: string;
  failure?: ArmError;
  result?: unknown;
}

/** Starts work whose failure shows nowhere but in the operation. */
export function begin(world: World, work: () => unknown): Operation {
  const operation: Operation = { name: randomUUID(), startTime: new Date().toISOString() };
  world.operations.set(operation.name, operation);
  world.agenda.later(() => {
    operation.failure = refusalOf(() => (operation.result = work()));
    operation.endTime = new Date().toISOString();
  });
  return operation;
}

const linkTo = ({ url, path }: Call, tail: string) =>
  `${url.origin}/subscriptions/${path.split('/')[2]}/${tail}?api-version=${url.searchParams.get('api-version')}`;

/** The reply of a resource provider: a PUT points to the operation, and a 202 to its result too. */
export function underWay(call: Call, { type, location }: Resource, operation: Operation, reply: Reply): Reply {
  const link = (kind: string) =>
    linkTo(call, `providers/${type.split('/')[0]}/locations/${location ?? 'global'}/${kind}/${operation.name}`);
  const result = reply.status === 202 && { location: link('operationResults') };
  return { ...reply, headers: { 'azure-asyncoperation': link('operations'), ...result } };
}

/** The reply of ARM itself, which points to a result alone. */
export function resultLater(call: Call, { name }: Operation): Reply {
  return { status: 202, headers: { location: linkTo(call, `operationResults/${name}`) } };
}

const named = (world: World, name: string) =>
  world.operations.get(name) ?? refuse(404, 'NotFound', `The operation '${name}' was not found.`);

function resultOf(world: World, call: Call, { name }: Record<string, string>): Reply {
  const { endTime, failure, result } = named(world, name);
  if (failure) throw failure;
  return endTime ? ok(result) : { status: 202, headers: { location: call.url.href } };
}

const regional = '/subscriptions/{}/providers/{}/locations/{}';

export const operationRoutes = [
  route('Operations_Get', `GET ${regional}/operations/{name}`, (world, _, { name }) => {
    const { startTime, endTime, failure } = named(world, name);
    const status = failure ? 'Failed' : endTime ? 'Succeeded' : 'InProgress';
    return ok({ name, startTime, endTime, status, error: failure?.problem });
  }),
  route('OperationResults_Get', `GET ${regional}/operationResults/{name}`, resultOf),
  route('OperationResults_Get', 'GET /subscriptions/{}/operationResults/{name}', resultOf),
];
