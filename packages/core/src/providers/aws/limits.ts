import type { BucketRate } from '../../base/bucket.ts';
import type { Limit, NodeAction } from '../../cloud/contract.ts';

// The defaults of "Request throttling for the Amazon EC2 API". Each action has its own buckets, for an account and region.

const reading: BucketRate = { burst: 100, perSecond: 20 };
const changing: BucketRate = { burst: 50, perSecond: 5 };

export const limits: Record<NodeAction, Limit> = {
  launch: { calls: { burst: 5, perSecond: 2 }, nodes: { burst: 1000, perSecond: 2 } },
  on: { calls: { burst: 5, perSecond: 2 }, nodes: { burst: 1000, perSecond: 2 } },
  off: { calls: changing, nodes: { burst: 1000, perSecond: 20 } },
  reboot: { calls: changing },
  remove: { calls: { burst: 100, perSecond: 5 }, nodes: { burst: 1000, perSecond: 20 } },
  label: { calls: { burst: 100, perSecond: 10 } },
};

/** Undefined for the actions of `limits`, whose tokens the runner has waited for. */
export function requestRateOf(action: string): BucketRate | undefined {
  if (/^((Run|Start|Stop|Reboot|Terminate)Instances|CreateTags)$/.test(action)) return undefined;
  return /^(Describe|Get|List)/.test(action) ? reading : changing;
}
