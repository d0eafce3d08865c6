import { functionsIn, packages, sourcesOf } from './packages.ts';

export interface SpecOperation {
  sdk: string;
  method: string;
  path: RegExp;
  /** How much of the path is fixed. */
  weight: number;
  query: string[];
  statuses: number[];
  /** The names of the SDK's deserializers for the bodies. */
  request?: string;
  reply?: string;
  error?: string;
}

function operationsIn(sdk: string, source: string): SpecOperation[] {
  const functions = functionsIn(source);
  return [...functions].flatMap(([name, send]) => {
    const [, path, query] = /expandUrlTemplate\("([^"]*?)\{\?([^}]*)\}"/.exec(send) ?? [];
    const receive = functions.get(name.replace(/Send$/, 'Deserialize'));
    // A path that is one id fits everything.
    if (!path?.includes('/providers/') && !path?.startsWith('/subscriptions')) return [];
    if (!receive) return [];
    const pattern = path.replaceAll(/\/?\{\+\w+\}/g, '.*').replaceAll(/\{\w+\}/g, '[^/]+');
    return {
      sdk,
      method: /\.(get|put|post|patch|delete|head)\(/.exec(send)![1].toUpperCase(),
      path: new RegExp(`^${pattern.replace(/\/$/, '')}$`, 'i'),
      weight: path.replaceAll(/\{.*?\}|\W/g, '').length,
      query: decodeURIComponent(query).split(','),
      statuses: JSON.parse(/expectedStatuses = (\[.*\])/.exec(receive)![1]).map(Number),
      // What makes a storage account has no deserializer of its own, and is a part of the account's model.
      request: /body: [^]*?(\w+?)(?:CreateParameters)?Serializer\(/.exec(send)?.[1].concat('Deserializer'),
      error: /details = (\w+)\(result.body\)/.exec(receive)?.[1],
      reply: /return (\w+Deserializer\w*)\(result.body\)/.exec(receive)?.[1],
    };
  });
}

let all: SpecOperation[] | undefined;
const found = new Map<string, SpecOperation | undefined>();

export function operationFor(method: string, path: string): SpecOperation | undefined {
  all ??= packages
    .flatMap((sdk) => sourcesOf(sdk, 'api', 'operations.js').flatMap((source) => operationsIn(sdk, source)))
    .toSorted((a, b) => b.weight - a.weight);
  const call = `${method} ${path}`;
  if (!found.has(call))
    found.set(
      call,
      all.find((it) => it.method === method && it.path.test(path)),
    );
  return found.get(call);
}
