import type { Call, Reply } from './wire.ts';
import type { World } from './world.ts';

type Answer = (world: World, call: Call, params: Record<string, string>) => Reply;

export interface Route {
  action: string;
  method: string;
  pattern: RegExp;
  answer: Answer;
}

export const inSubscription = '/subscriptions/{}';
export const inGroup = '/subscriptions/{}/resourceGroups/{}';

/** `line` is a method and a path, in which `{name}` or `{}` stands for one segment. */
export function route(action: string, line: string, answer: Answer): Route {
  const [method, path] = line.split(' ');
  const source = path.replaceAll(/\{(\w*)\}/g, (_, name) => (name ? `(?<${name}>[^/]+)` : '[^/]+'));
  return { action, method, pattern: new RegExp(`^${source}$`, 'i'), answer };
}
