import { systemClock } from '../../../packages/core/src/base/clock.ts';
import type { Node } from '../../../packages/core/src/model/node.ts';
import type { SchedulerContext } from '../../../packages/core/src/schedulers/contract.ts';

/** `compute001` is the machine `i-1`, at 10.0.0.1. Nothing dials it. */
export function aNode(number: number, more: Partial<Node> = {}): Node {
  const name = `compute${String(number).padStart(3, '0')}`;
  const privateIp = `10.0.${number >> 8}.${number & 255}`;
  return {
    name,
    pool: 'compute',
    number,
    state: 'running',
    stray: false,
    id: `i-${number}`,
    privateIp,
    ...more,
  } as Node;
}

/** For a scheduler that is tested alone: a cluster `lab` with one pool, `compute`. */
export function around(nodes: Node[], pool: object = {}, more: Partial<SchedulerContext> = {}): SchedulerContext {
  return {
    cluster: { name: 'lab', template: { pools: [{ name: 'compute', groups: [], ...pool }] } } as any,
    nodes,
    reach: () => Promise.reject(new Error('This test has no SSH.')),
    clock: systemClock,
    signal: new AbortController().signal,
    ...more,
  };
}
