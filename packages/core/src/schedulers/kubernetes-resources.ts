import type { V1PodSpec } from '@kubernetes/client-node/dist/api.js';
import type { Shape } from '../model/policy.ts';

const decimalPowers: Record<string, number> = { n: -9, u: -6, m: -3, '': 0, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };

/** Of `250m`, `8Gi` or `1e3`. The client's `quantityToScalar` throws on `1.125G`, which the API server can return. */
function amountOf(quantity: string): number {
  const [, digits, unit = '', binary] = /^(\+?[\d.]+(?:[eE][-+]?\d+)?)(([KMGTPE])i|[numkMGTPE]?)$/.exec(quantity) ?? [];
  return binary
    ? Number(digits) * 1024 ** ('KMGTPE'.indexOf(binary) + 1)
    : Number(digits) * 10 ** (decimalPowers[unit] ?? 0);
}

export type Resources = Record<string, number>;

export function resourcesOf(quantities: Record<string, string> = {}): Resources {
  return Object.fromEntries(Object.entries(quantities).map(([name, quantity]) => [name, amountOf(quantity)]));
}

function combine(parts: readonly Resources[], how: (a: number, b: number) => number): Resources {
  const all = new Map<string, number>();
  for (const [name, amount] of parts.flatMap((part) => Object.entries(part)))
    all.set(name, how(all.get(name) ?? 0, amount));
  return Object.fromEntries(all);
}

export function sumOf(parts: readonly Resources[]): Resources {
  return combine(parts, (a, b) => a + b);
}

/** Init containers run one at a time, beside the sidecars that came before. A pod's own requests replace the sum. */
export function requestsOf(spec: V1PodSpec): Resources {
  const sidecars: Resources[] = [];
  const peaks: Resources[] = [];
  for (const { restartPolicy, resources } of spec.initContainers ?? []) {
    if (restartPolicy === 'Always') sidecars.push(resourcesOf(resources?.requests));
    else peaks.push(sumOf([...sidecars, resourcesOf(resources?.requests)]));
  }
  peaks.push(sumOf([...sidecars, ...spec.containers.map(({ resources }) => resourcesOf(resources?.requests))]));
  return sumOf([{ ...combine(peaks, Math.max), ...resourcesOf(spec.resources?.requests) }, resourcesOf(spec.overhead)]);
}

/** As NVIDIA's, AMD's and Intel's device plugins name them. */
export function isGpu(resource: string): boolean {
  return /\/gpu$|^gpu\.intel\.com\/(i915|xe)$/.test(resource);
}

/** What is left of `resources` after `taken`. */
export function shapeOf(resources: Resources, taken: Resources = {}): Shape {
  const left = (name: string): number => Math.max(0, (resources[name] ?? 0) - (taken[name] ?? 0));
  return {
    cpus: Math.round(left('cpu') * 1000) / 1000,
    memoryMb: left('memory') / 2 ** 20,
    gpus: Object.keys(resources).reduce((sum, name) => sum + (isGpu(name) ? left(name) : 0), 0),
  };
}
