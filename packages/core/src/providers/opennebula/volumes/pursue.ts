import { MusterError } from '../../../model/errors.ts';
import { printable } from '../../../model/wording.ts';
import type { NetworkWatch } from '../../contract.ts';
import { HttpError } from '../../http/errors.ts';
import type { Session } from '../session.ts';
import { traits } from '../traits.ts';

/** What a look shows. `failure` is what to say if the call was made, and all is at rest as it was before. */
export type Verdict = 'done' | 'busy' | { call: () => Promise<unknown>; failure: string };

const mostClashes = 5;

/**
 * Looks, and makes one call once nothing is under way. OpenNebula answers a call as soon as its driver starts, and when
 * the driver fails it only puts things back, so that only a look tells how it went. A look settles a lost reply too.
 */
export async function pursue(session: Session, { signal }: NetworkWatch, look: () => Promise<Verdict>): Promise<void> {
  let asked = false;
  let lost: HttpError | undefined;
  for (let clashes = 0, lookedMs = 0; ;) {
    signal.throwIfAborted();
    const verdict = await look();
    if (verdict === 'done') return;
    if (verdict !== 'busy' && !asked) {
      try {
        await verdict.call();
        asked = true;
        continue;
      } catch (error) {
        if (!(error instanceof HttpError)) throw error;
        if (error.inDoubt) [asked, lost] = [true, error];
        // Something else has been started on the VM since the look.
        else if (!/wrong state/.test(error.message) || ++clashes > mostClashes) throw error;
      }
    } else if (verdict !== 'busy') {
      if (!lost) throw new MusterError('unavailable', printable(verdict.failure));
      if ((lookedMs += traits.pollMs) > traits.lagMs) throw lost;
    }
    await session.clock.sleep(traits.pollMs, signal);
  }
}
