import { hourMs } from '../../base/clock.ts';
import { VirtualClock } from '../../base/virtual-clock.ts';
import type { Session } from '../../engine/session.ts';
import { tick } from '../../features/policies/tick/tick.ts';
import { keepTicking } from '../../features/policies/tick/ticker.ts';
import { instantSession, perform } from '../instant-session.ts';

// Really run, on a clock that is set back, so that the records and journals are true ones.
const history: [hoursAgo: number, command: string][] = [
  [75, 'up genomics'],
  [28, 'up workshop'],
  [21, 'power off workshop'],
  [9, 'up portal'],
  [5, 'up lab --for 8h'],
  [0.6, 'up vision'],
];

/** Gives the demo's home a past, and starts one operation now. */
export async function seedDemo(session: Session): Promise<void> {
  for (const [hoursAgo, command] of history) {
    await perform(instantSession(session, new VirtualClock(session.clock.now() - hoursAgo * hourMs)), command);
  }
  if (hasLoad(session))
    await perform(instantSession(session, new VirtualClock(session.clock.now() - 15_000)), 'up batch --for 2h');
  await perform(session, 'scale lab compute=8');
  await tick(session);
}

function hasLoad({ config }: Session): boolean {
  return config().templates.some(({ name }) => name === 'batch');
}

/** Applies the demo's policies, after the first tick that `seedDemo` makes. */
export async function runDemo(session: Session, signal: AbortSignal): Promise<void> {
  const everyMs = hasLoad(session) ? 5000 : 60_000;
  await session.clock.sleep(everyMs, signal).catch(() => undefined);
  await keepTicking(session, { everyMs, signal, hear: () => undefined });
}

/** Ends the demo's runners, which would otherwise write to its home after it has been removed. */
export function endDemo({ store }: Session): void {
  for (const id of store.operationIds()) {
    const pid = store.isRunning(id) ? store.operation(id)?.pid : null;
    if (pid && pid !== process.pid) process.kill(pid, 'SIGKILL');
  }
}
