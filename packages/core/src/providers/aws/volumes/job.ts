import type { NetworkWatch } from '../../contract.ts';
import { pollUntil } from '../../poll.ts';
import type { Session } from '../session.ts';

/** Work on a volume, with someone watching. */
export interface Job extends Session {
  watch: NetworkWatch;
}

/** `awaited` completes "Gave up waiting for". */
export function until<T>(
  { clock, watch }: Job,
  awaited: string,
  look: () => Promise<T | undefined | false>,
  minutes = 10,
): Promise<T> {
  return pollUntil({ clock, signal: watch.signal, awaited, limitMs: minutes * 60_000 }, look);
}
