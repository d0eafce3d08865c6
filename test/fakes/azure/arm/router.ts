import { bootDiagnosticsRoute } from './boot-diagnostics.ts';
import { deploymentRoutes } from './deployments.ts';
import { groupRoutes } from './groups.ts';
import { Identity } from './identity.ts';
import { imageRoutes } from './images.ts';
import { availabilityRoute } from './interfaces.ts';
import { machineRoutes } from './machine-routes.ts';
import { operationRoutes } from './operations.ts';
import { quotaRoutes } from './quotas.ts';
import { reservationRoutes } from './reservations.ts';
import { resourceRoutes } from './resource-routes.ts';
import { sizeRoutes } from './sizes.ts';
import { storageRoutes } from './storage-routes.ts';
import { uploadRoutes } from './uploads.ts';
import { refuse, type Call, type Reply } from './wire.ts';
import { subscriptions, type World } from './world.ts';

/** The first that fits is taken. */
const routes = [
  operationRoutes,
  groupRoutes,
  deploymentRoutes,
  sizeRoutes,
  quotaRoutes,
  imageRoutes,
  machineRoutes,
  bootDiagnosticsRoute,
  availabilityRoute,
  reservationRoutes,
  uploadRoutes,
  storageRoutes,
  resourceRoutes,
].flat();

const routeFor = (method: string, path: string) => routes.find((it) => it.method === method && it.pattern.test(path));

export function callOf(method: string, url: URL, headers: Call['headers'], body: unknown): Call {
  const path = decodeURIComponent(url.pathname).replaceAll(/\/+/g, '/').replace(/\/$/, '');
  return {
    action: Identity.actionOf(path) ?? routeFor(method, path)?.action ?? 'Unknown',
    method,
    url,
    path,
    headers,
    body,
  };
}

export function dispatch(world: World, call: Call): Reply {
  const { method, path, url } = call;
  const version = url.searchParams.get('api-version');
  if (!version) refuse(400, 'MissingApiVersionParameter', 'The api-version query parameter is required.');
  if (!/^20\d\d-\d\d-\d\d(-preview)?$/.test(version))
    refuse(400, 'InvalidApiVersionParameter', `The api-version '${version}' is invalid.`);
  const route = routeFor(method, path) ?? refuse(400, 'NotInTheStandIn', `The stand-in has no ${method} ${path}.`);
  const subscription = /^\/subscriptions\/([^/]+)/i.exec(path)?.[1];
  if (subscription && !subscriptions.includes(subscription.toLowerCase()))
    refuse(404, 'SubscriptionNotFound', `The subscription '${subscription}' could not be found.`);
  return route.answer(world, call, route.pattern.exec(path)!.groups ?? {});
}
