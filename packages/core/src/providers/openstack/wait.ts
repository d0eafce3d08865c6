import type { NetworkWatch } from '../../cloud/contract.ts';
import type { WaitOptions } from '../../cloud/poll.ts';
import type { OpenStackSession } from './session.ts';

const limitsMs = { brief: 30 * 60_000, copying: 12 * 3_600_000 };

/** `copying` is for work that may have to move a whole disk. */
export function waitOptions(
  { clock }: OpenStackSession,
  { signal }: NetworkWatch,
  awaited: string,
  work: keyof typeof limitsMs = 'brief',
): WaitOptions {
  return { clock, signal, awaited, limitMs: limitsMs[work] };
}
