import { hourMs } from '../../base/clock.ts';
import { VirtualClock } from '../../base/virtual-clock.ts';
import type { Session } from '../../engine/session.ts';
import { liveRunnersIn } from '../../store/live-runners.ts';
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
}

function hasLoad({ config }: Session): boolean {
  return config().templates.some(({ name }) => name === 'batch');
}

/** Ends the demo's runners, which would write to its home after it has gone. An exiting process cannot wait for the store. */
export function endDemo({ store }: Session): void {
  for (const pid of liveRunnersIn(store.home)) if (pid !== process.pid) process.kill(pid, 'SIGKILL');
}

/** How often the demo's policies are to be applied. */
export function demoTickMs(session: Session): number {
  return hasLoad(session) ? 5000 : 60_000;
}
