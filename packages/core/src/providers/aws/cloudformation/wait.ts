import { isTransient } from '../../../base/errors.ts';
import { type BackOff, exponential } from '../../../base/retry.ts';
import { printable } from '../../../base/wording.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { StackEvent } from '../../../model/inventory.ts';
import { explain } from '../errors.ts';
import type { AwsSession } from '../session.ts';
import { firstCause, type StackEventReader } from './events.ts';
import { describeStack } from './lookup.ts';

const mostFailedPolls = 5;

export const stableStatus = /_(COMPLETE|FAILED)$/;

/** A security group is there in seconds and a NAT gateway in minutes, so the pause grows. */
export const pollBackOff: BackOff = exponential(100, 5000);

export interface Wait {
  stackId: string;
  reader: StackEventReader;
  /** The stack was in a stable state a moment ago, and may still be described as it was then. */
  justChanged?: boolean;
}

export interface StackResult {
  status: string;
  cause: string;
}

/** Reports a stack's events until it reaches a stable state. */
export async function waitForStack(
  session: AwsSession,
  { stackId, reader, justChanged = false }: Wait,
  watch: NetworkWatch,
): Promise<StackResult> {
  const events: StackEvent[] = [];
  for (let round = 0, failedPolls = 0; ; round++) {
    let pauseMs = pollBackOff(round);
    try {
      const stack = await describeStack(session, stackId, watch.signal);
      if (!stack) return { status: 'DELETE_COMPLETE', cause: 'The stack no longer exists' };
      const describedAt = session.clock.now();
      for (const event of await reader.read(watch.signal)) {
        events.push(event);
        watch.report(event);
      }
      failedPolls = 0;
      pauseMs = Math.max(0, pauseMs - (session.clock.now() - describedAt));
      const { status, reason } = stack;
      // Until its event is in, the status may be an earlier attempt's, or a failure's cause unread.
      const needsEvent = /FAILED|ROLLBACK/.test(status) || (justChanged && status !== 'DELETE_COMPLETE');
      if (stableStatus.test(status) && (!needsEvent || reader.status === status)) {
        const words = events.at(-1)?.reason ?? printable(reason ?? 'AWS gives no reason');
        return { status, cause: firstCause(events) ?? words.replace(/\.$/, '') };
      }
    } catch (error) {
      watch.signal.throwIfAborted();
      if (!isTransient(explain(error, 'follow the stack', session.settings)) || ++failedPolls === mostFailedPolls)
        throw error;
    }
    await session.clock.sleep(pauseMs, watch.signal);
  }
}
