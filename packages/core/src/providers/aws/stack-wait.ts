import { isTransient } from '../../model/errors.ts';
import type { StackEvent } from '../../model/inventory.ts';
import type { NetworkWatch } from '../contract.ts';
import { explain } from './errors.ts';
import type { Session } from './session.ts';
import { firstCause, stackType, type StackEventReader } from './stack-events.ts';
import { describeStack } from './stacks.ts';

const mostFailedPolls = 5;

/** A security group is there in seconds and a NAT gateway in minutes, so the pause grows. */
export function pauseBeforePoll(round: number): number {
  return Math.min(5000, 100 * 2 ** round);
}

export interface Wait {
  stackId: string;
  reader: StackEventReader;
  /** The statuses that end it. */
  until: RegExp;
}

/** Reports a stack's events until it comes to rest. */
export async function waitForStack(
  session: Session,
  { stackId, reader, until }: Wait,
  watch: NetworkWatch,
): Promise<{ status: string; cause: string }> {
  const events: StackEvent[] = [];
  for (let round = 0, failedPolls = 0; ; round++) {
    let pauseMs = pauseBeforePoll(round);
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
      // A failure counts once its event is in: until then the status may be an earlier attempt's, or its cause unread.
      const confirmed =
        !/FAILED|ROLLBACK/.test(status) || events.some((event) => event.type === stackType && event.status === status);
      if (until.test(status) && confirmed)
        return { status, cause: firstCause(events) ?? reason ?? 'AWS gives no reason' };
    } catch (error) {
      watch.signal.throwIfAborted();
      if (!isTransient(explain(error, 'follow the stack', session.settings)) || ++failedPolls === mostFailedPolls)
        throw error;
    }
    await session.clock.sleep(pauseMs, watch.signal);
  }
}
