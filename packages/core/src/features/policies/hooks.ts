import type { Hooks } from '../../engine/hooks.ts';
import { isPolicyActor } from '../../model/policy.ts';
import { withPolicyNotes } from './plan-notes.ts';
import { withCommand } from './rules/schedule.ts';
import { policiesOf, warnIfNotTicking } from './tick/heartbeat.ts';

export const hooks: Hooks = {
  warnings: (session, cluster) => warnIfNotTicking(session, cluster.name, policiesOf(session.snapshot, cluster)),
  annotate: withPolicyNotes,
  async prepareStart(start) {
    const { session, plan, cluster, recorded } = start;
    return isPolicyActor(session.actor)
      ? start
      : { ...start, cluster: withCommand(cluster, plan, recorded, session.clock.now()) };
  },
};
