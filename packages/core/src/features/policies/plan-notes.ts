import type { Handler } from '../../engine/commands/command.ts';
import { notesOnSpotDisks } from '../../engine/plan/stopping.ts';
import { notesOnSchedules } from '../../engine/report/policies.ts';
import { isPolicyActor } from '../../model/policy.ts';
import { poolsOf } from '../../model/view.ts';
import { warnIfNotTicking, policiesOf } from './tick/heartbeat.ts';

/** Tells a person who starts or stops nodes what the schedule will do next, and warns if nothing applies the policies. */
export function withPolicyNotes(handler: Handler): Handler {
  return async (session, input) => {
    const result = await handler(session, input);
    if (result.kind !== 'proposals' || isPolicyActor(session.actor)) return result;
    const warnings = [...result.warnings];
    const proposals = result.proposals.map((proposal) => {
      const { plan, resume } = proposal;
      if (!/^(up|power o\w+|extend) /.test(plan.command) || resume) return proposal;
      const leased = plan.lease ? plan.lease.kind !== 'clear' : undefined;
      const policies = policiesOf(session.store, plan.cluster, leased);
      warnings.push(...warnIfNotTicking(session, plan.cluster.name, policies));
      const notes = new Set([
        ...plan.notes,
        ...notesOnSchedules(poolsOf(plan.cluster), session.clock.now()),
        ...(/^(up|power on) /.test(plan.command) ? policies.flatMap((one) => notesOnSpotDisks(plan.cluster, one)) : []),
      ]);
      return { ...proposal, plan: { ...plan, notes: [...notes] } };
    });
    return { ...result, proposals, warnings };
  };
}
