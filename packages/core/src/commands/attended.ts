import { isPolicyActor } from '../model/policy.ts';
import { poolsOf } from '../model/view.ts';
import { notesOnSpotDisks } from '../plan/stopping.ts';
import { notesOnSchedules } from '../report/policies.ts';
import { noteUnattended, policiesOf } from '../tick/attendance.ts';
import type { Handler } from './command.ts';

/** Tells a person who starts or stops nodes what the schedule will do next, and warns if nothing applies the policies. */
export function attended(handler: Handler): Handler {
  return async (session, input) => {
    const result = await handler(session, input);
    if (result.kind !== 'proposals' || isPolicyActor(session.actor)) return result;
    const warnings = [...result.warnings];
    const proposals = result.proposals.map((proposal) => {
      const { plan, resume } = proposal;
      if (!/^(up|power o\w+|extend) /.test(plan.command) || resume) return proposal;
      const leased = plan.lease ? plan.lease.kind !== 'clear' : undefined;
      const policies = policiesOf(session.store, plan.cluster, leased);
      warnings.push(...noteUnattended(session, plan.cluster.name, policies));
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
