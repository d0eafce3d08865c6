import type { AccessRule } from '../../../model/config.ts';
import type { Effects } from '../../../model/effects.ts';
import type { Grants } from '../../../model/grants.ts';
import { longestExtension, longestLease } from '../../../model/lease-limit.ts';
import { formatTerm, formatTimeLeft } from '../../../model/lease.ts';
import { leaseChangeOf, originOf } from '../../../model/plan.ts';
import type { Excess, RightsFacts } from './rights-facts.ts';

export function overLease(rule: AccessRule, effects: Effects, facts: RightsFacts, grants: Grants): Excess | null {
  const { plan, resume, present, lease } = facts;
  const { at, starts, cost } = effects;
  const limit = longestLease(rule, plan.cluster.template);
  const change = leaseChangeOf(plan, resume);
  const startsMachines = starts.some(({ action }) => action !== 'resize');
  const excess = (cause: string): Excess => ({
    limit,
    message: `${plan.cluster.name} would have ${cause}, and you are allowed at most ${formatTerm(limit)} (max_lease). ${wayOn(limit, at, facts, grants)}`,
  });
  if (cost.until === null)
    return rule.maxLeaseMs !== null && (startsMachines || change?.kind === 'clear') ? excess('no lease') : null;

  // Machines that run with no lease at all would run for longer than any.
  const otherwise = lease?.endsAt ?? (present && !startsMachines ? Infinity : at);
  if (!change || cost.until <= Math.max(at + limit, otherwise)) return null;
  return excess(`${formatTimeLeft(cost.until - at)} left of its lease`);
}

function wayOn(limit: number, now: number, facts: RightsFacts, grants: Grants): string {
  const { plan, resume, present, lease } = facts;
  const { name, template } = plan.cluster;
  const [term, room] = [formatTerm(limit), longestExtension(limit, lease, now)];
  const extend = `\`muster extend ${name} ${formatTerm(room)}\``;
  if (plan.lease?.kind === 'extend' && !resume)
    return room > 0 ? `Run ${extend}.` : 'Extend it when less time is left.';

  const takesFor = !resume && ['up', 'power on'].includes(originOf(plan).name);
  const hastens =
    present !== null && template.expires?.ending === 'destroy' && (!lease || limit < template.expires.afterMs);
  const mayPower = grants.allows('power', name);
  if (hastens && !grants.allows('destroy', name))
    return lease && room > 0 && mayPower ? `Run ${extend} first, and give no --for.` : 'Ask an admin to set its lease.';
  if (takesFor) return `Run \`muster ${plan.command.replace(/ --for \S+/, '')} --for ${term}\`.`;
  if (!mayPower) return `Ask someone who may power it to run \`muster power on ${name} --for ${term}\` first.`;
  return `Run \`muster power on ${name} --for ${term}\` first.`;
}
