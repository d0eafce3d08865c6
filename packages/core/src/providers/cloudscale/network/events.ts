import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { CloudscaleSession } from '../session.ts';

type EventStatus = 'creating' | 'created' | 'deleting' | 'deleted';

/** cloudscale.ch has no events, so Muster reports its own steps. After each, an abort stops the work. */
export function reporter(
  { clock }: CloudscaleSession,
  { report, signal }: NetworkWatch,
): (resource: string, type: string, status: EventStatus) => void {
  return (resource, type, status) => {
    const phase = status === 'creating' || status === 'deleting' ? 'working' : 'done';
    report({ at: clock.now(), resource, type, status, phase, reason: null });
    signal.throwIfAborted();
  };
}
