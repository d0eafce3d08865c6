import type { Clock } from '../base/clock.ts';
import { Clouds } from '../engine/clouds.ts';
import { nameMachines } from '../engine/naming/name-machines.ts';
import { applyRecordChange } from '../engine/record-change.ts';
import { runOperation } from '../engine/runner/operation.ts';
import type { Session } from '../engine/session.ts';
import { startOperation } from '../engine/start.ts';
import { hasWork } from '../model/plan.ts';
import { Store } from '../store/store.ts';
import { answerLine } from './answer.ts';

/** A session on another clock, whose operations run in this process and have ended when `startOperation` returns. */
export function instantSession(
  session: Session,
  clock: Clock,
  clouds: Clouds = new Clouds({ home: session.store.home, clock }),
  store: Store = new Store(session.store.home, clock, { schemas: session.registry.schemas }),
): Session {
  const launchNamer: Session['launchNamer'] = (cluster) => nameMachines({ store, clouds, clock }, cluster);
  return {
    ...session,
    store,
    clouds,
    clock,
    launchNamer,
    launchRunner: async ({ id, journal, actor, runnerInput }) => {
      await journal.append({ type: 'started', pid: process.pid, actor });
      return runOperation(
        { registry: session.registry, store, clouds, clock, connector: session.connector },
        { id, journal, runnerInput, launchNamer },
      );
    },
  };
}

/** Runs a command as if its plans were confirmed, and returns the ids of the operations that it started. */
export async function perform(session: Session, line: string): Promise<string[]> {
  const result = await answerLine(session, line);
  if (result.kind === 'amendment' && result.recordChange.changes.length > 0)
    await applyRecordChange(session, result.recordChange);
  const proposals = result.kind === 'proposals' ? result.proposals.filter(({ plan }) => hasWork(plan)) : [];
  for (const proposal of proposals) await startOperation(session, proposal);
  return proposals.map(({ plan }) => plan.id);
}
