import { type Fault, toFault } from '../../../base/errors.ts';
import type { Session } from '../../../engine/session.ts';
import { clearHeartbeat } from './heartbeat.ts';
import type { TickOptions } from './submit.ts';
import { type Tick, tick } from './tick.ts';

export interface TickerOptions extends TickOptions {
  signal: AbortSignal;
  everyMs?: number | undefined;
  hear: (result: Tick | { fault: Fault }) => void;
}

/** Ticks until the signal aborts, whatever fails. It ends once the current tick has. */
export async function keepTicking(
  session: Session,
  { everyMs = 30_000, hear, ...options }: TickerOptions,
): Promise<void> {
  const { signal } = options;
  while (!signal.aborted) {
    hear(await tick(session, options).catch((error: unknown) => ({ fault: toFault(error) })));
    await session.clock.sleep(everyMs, signal).catch(() => undefined);
  }
  try {
    await clearHeartbeat(session);
  } catch {
    // Its silence will tell instead.
  }
}
