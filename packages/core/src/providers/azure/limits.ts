import type { BucketRate } from '../../base/bucket.ts';
import type { Limit, NodeAction } from '../../cloud/contract.ts';

/** ARM's buckets for a subscription and principal, and Compute's for listings of VMs (900, refilled at 300 a minute). */
export const requestRates = {
  read: { burst: 250, perSecond: 25 },
  write: { burst: 200, perSecond: 10 },
  delete: { burst: 200, perSecond: 10 },
  listMachines: { burst: 900, perSecond: 5 },
} satisfies Record<string, BucketRate>;

export type RequestClass = keyof typeof requestRates;

export function requestClassesOf(method: string, path: string): RequestClass[] {
  if (method === 'DELETE') return ['delete'];
  if (method !== 'GET' && method !== 'HEAD') return ['write'];
  return /\/virtualMachines$/i.test(path) ? ['read', 'listMachines'] : ['read'];
}

// Each node is a request of its own. The burst stays under ARM's 200, and the refill under Compute's 500 a minute.
const eachNode: Limit = { calls: requestRates.write, nodes: { burst: 180, perSecond: 8 } };

export const limits: Partial<Record<NodeAction, Limit>> = {
  launch: eachNode,
  on: eachNode,
  off: eachNode,
  reboot: eachNode,
  remove: eachNode,
};
