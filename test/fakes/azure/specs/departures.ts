import type { Exchange } from '../arm/front.ts';
import { Models } from './models.ts';
import { operationFor } from './operations.ts';

/** The installed SDKs do not describe the authority, a subscription, permissions, or the links that an operation gives. */
const undescribed = [
  'Permissions_List',
  'Permissions_ListForResourceGroup',
  'OpenIdConfiguration',
  'Token',
  'Subscriptions_Get',
  'Operations_Get',
  'OperationResults_Get',
];

const forArm = ['apiVersion', 'dependsOn', 'copy', 'condition', 'comments'];

const loaded = new Map<string, Models>();
const modelsOf = (sdk: string) => loaded.get(sdk) ?? loaded.set(sdk, new Models(sdk)).get(sdk)!;

/** A template's resource is the body of a PUT, with a few words for ARM beside it. */
function ofTemplateResource({ type, ...rest }: any): string[] {
  if (type === 'Microsoft.Resources/resourceGroups') return [];
  if (rest.resourceGroup && rest.properties?.template)
    return rest.properties.template.resources.flatMap(ofTemplateResource);
  const body = Object.fromEntries(Object.entries(rest).filter(([key]) => !forArm.includes(key)));
  const [namespace, ...levels] = type.split('/');
  const path = `/subscriptions/s/resourceGroups/g/providers/${namespace}/${levels.join('/n/')}/n`;
  const { sdk, request } = operationFor('PUT', path) ?? {};
  return request ? modelsOf(sdk!).check(body, request, type) : [`${type} is not in the spec`];
}

function ofExchange({ action, method, path, url, body, reply }: Exchange): string[] {
  const operation = operationFor(method, path);
  if (!operation) return [`${method} ${path} is not in the spec`];
  const models = modelsOf(operation.sdk);
  const found = [...url.searchParams.keys()]
    .filter((name) => name !== '$skiptoken' && !operation.query.includes(name))
    .map((name) => `the parameter ${name} is not in the spec`);
  // A model that is only ever sent has no deserializer.
  if (body && models.has(operation.request!)) found.push(...models.check(body, operation.request!, 'request'));
  found.push(...(body?.properties?.template?.resources ?? []).flatMap(ofTemplateResource));
  if (reply && reply.status < 400) {
    if (!operation.statuses.includes(reply.status)) found.push(`the status ${reply.status} is not in the spec`);
    if (reply.text && !operation.reply) found.push('the spec gives the reply no body');
    else if (reply.text) found.push(...models.check(JSON.parse(reply.text), operation.reply!, 'reply'));
  }
  if (reply?.text && reply.status >= 400 && operation.error) {
    const refusal = JSON.parse(reply.text);
    // The spec of private endpoints names the inner error, without the wrapper that ARM puts around every one.
    found.push(
      ...models.check(operation.error === 'errorDeserializer' ? refusal.error : refusal, operation.error, 'error'),
    );
  }
  return found.map((departure) => `${action}: ${departure}`);
}

/** The result of a what-if comes from a link, and has the model of the call that gave the link. */
function asAnswered(call: Exchange): Exchange {
  if (call.action !== 'OperationResults_Get' || !call.reply?.text.includes('"changes"')) return call;
  const path = '/subscriptions/s/resourceGroups/g/providers/Microsoft.Resources/deployments/d/whatIf';
  return { ...call, action: 'Deployments_WhatIf', method: 'POST', path };
}

/** Every path, parameter, status, property, type and enum value in these calls that Azure's specs do not have. */
export function departures(calls: Exchange[]): string[] {
  return [
    ...new Set(
      calls
        .map(asAnswered)
        .filter(({ action }) => !undescribed.includes(action))
        .flatMap(ofExchange),
    ),
  ];
}
