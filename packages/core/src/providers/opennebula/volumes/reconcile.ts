import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import { HttpError } from '../../../cloud/http/errors.ts';
import { pollUntil } from '../../../cloud/poll.ts';
import type { OpenNebulaSession } from '../session.ts';

/** What a poll shows. `failure` is what to say if the call was made, and nothing has changed. */
export type NextAction = 'done' | 'busy' | { call: () => Promise<unknown>; failure: string };

const mostConflicts = 5;
// About half a minute.
const mostPollsInDoubt = 10;
// Some datastores copy a whole image to its host and back.
const limitMs = 2 * 3_600_000;

/**
 * Polls, and makes one call once nothing is under way. OpenNebula answers a call as soon as its driver starts, and when
 * the driver fails it only puts things back, so that only a poll tells how it went. A poll settles a lost reply too.
 */
export async function reconcile(
  session: OpenNebulaSession,
  { signal }: NetworkWatch,
  look: () => Promise<NextAction>,
): Promise<void> {
  let [asked, conflicts, pollsInDoubt] = [false, 0, 0];
  let lost: HttpError | undefined;
  await pollUntil({ clock: session.clock, signal, awaited: "OpenNebula's storage driver", limitMs }, async () => {
    const next = await look();
    if (typeof next === 'string') return next === 'done';
    if (lost && ++pollsInDoubt > mostPollsInDoubt) throw lost;
    if (lost) return false;
    if (asked) throw new MusterError('unavailable', printable(next.failure));
    try {
      await next.call();
      asked = true;
    } catch (error) {
      if (!(error instanceof HttpError)) throw error;
      if (error.inDoubt) lost = error;
      // Something else may have been started on the VM since the poll.
      else if (!/wrong state/.test(error.message) || ++conflicts > mostConflicts) throw error;
    }
    return false;
  });
}
