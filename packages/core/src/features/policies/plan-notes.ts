import type { Proposals } from '../../engine/commands/command.ts';
import { notesOnSpotDisks } from '../../engine/plan/stopping.ts';
import { notesOnSchedules } from '../../engine/report/policies.ts';
import type { CommandSession } from '../../engine/session.ts';
import { originOf } from '../../model/plan.ts';
import { isPolicyActor } from '../../model/policy.ts';
import { poolsOf } from '../../model/view.ts';
import { policiesOf, warnIfNotTicking } from './tick/heartbeat.ts';

/** Tells a person who starts or stops nodes what the schedule will do next, and warns if nothing applies the policies. */
export async function withPolicyNotes(session: CommandSession, result: Proposals): Promise<Proposals> {
  if (isPolicyActor(session.actor)) return result;
  const warnings = [...result.warnings];
  const proposals = await Promise.all(
    result.proposals.map(async (proposal) => {
      const { plan, resume } = proposal;
      const { name } = originOf(plan);
      if (!['up', 'power on', 'power off', 'extend'].includes(name) || resume) return proposal;
      const leased = plan.lease ? plan.lease.kind !== 'clear' : undefined;
      const policies = policiesOf(session.snapshot, plan.cluster, leased);
      warnings.push(...(await warnIfNotTicking(session, plan.cluster.name, policies)));
      const notes = new Set([
        ...plan.notes,
        ...notesOnSchedules(poolsOf(plan.cluster), session.clock.now()),
        ...(name === 'up' || name === 'power on' ? policies.flatMap((one) => notesOnSpotDisks(plan.cluster, one)) : []),
      ]);
      return { ...proposal, plan: { ...plan, notes: [...notes] } };
    }),
  );
  return { ...result, proposals, warnings };
}
