import { stale } from '../apply/stale.ts';
import type { Proposal } from '../apply/start.ts';
import { costOf } from '../cost/plan-cost.ts';
import { describeErasure, type Effects } from '../model/effects.ts';
import { MusterError } from '../model/errors.ts';
import type { Inventory } from '../model/inventory.ts';
import type { Plan } from '../model/plan.ts';
import { actorOf, policyNames } from '../model/policy.ts';
import { listed } from '../model/wording.ts';
import type { Session } from '../session.ts';
import { assess, type Assessment } from './assess.ts';
import { type Actor, check } from './check/check.ts';

// The two moments at which every plan passes the check.

function actorIn({ actor }: Session): Actor {
  const policy = policyNames.find((name) => actorOf(name) === actor);
  return policy ? { kind: 'policy', policy } : { kind: 'admin' };
}

function requireAllowed(session: Session, { effects, limits }: Assessment): void {
  const refusal = check(effects, actorIn(session), limits);
  if (refusal !== null) throw new MusterError('refused', refusal);
}

/** At planning: gives a plan its effects and its cost, or refuses it. */
export async function checkedPlan(session: Session, proposal: Proposal): Promise<Plan> {
  const listing = proposal.recent?.inventory;
  const assessment = await assess(session, proposal, listing);
  requireAllowed(session, assessment);
  const cost = costOf(session, assessment.situation, listing !== undefined);
  return { ...proposal.plan, effects: assessment.effects, cost };
}

/** Under the cluster's lock, since nodes, jobs, prices and rules may have changed since the plan was shown. */
export async function recheckedPlan(session: Session, proposal: Proposal, listing?: Inventory): Promise<Plan> {
  const { plan } = proposal;
  const assessment = await assess(session, proposal, listing, plan.effects);
  requireAllowed(session, assessment);
  const more = plan.effects ? unconfirmed(assessment.effects, plan.effects) : [];
  if (more.length > 0) throw stale(plan, `Plan ${plan.id} is stale: it would now also ${listed(more)}.`);
  return { ...plan, effects: assessment.effects };
}

/** Words for what cannot be undone, and was not in the effects that were confirmed. */
function unconfirmed({ erases, ends, takes }: Effects, confirmed: Effects): string[] {
  const keyOf = ({ kind, id, name, everUsed, shared }: Effects['erases'][number]): string =>
    JSON.stringify([kind, id ?? name, everUsed, shared]);
  const erased = new Set(confirmed.erases.map(keyOf));
  const ended = new Set(confirmed.ends === 'unknown' ? [] : confirmed.ends);
  const jobs = confirmed.ends === 'unknown' ? [] : ends === 'unknown' ? ['jobs that Muster cannot list'] : ends;
  const taken = new Set(confirmed.takes.map(({ name, owner }) => `${owner.id} ${name}`));
  return [
    ...erases.flatMap((one) => (one.everUsed && !erased.has(keyOf(one)) ? `erase ${describeErasure(one)}` : [])),
    ...jobs.flatMap((job) => (ended.has(job) ? [] : `end ${job}`)),
    ...takes.flatMap(({ name, owner }) => (taken.has(`${owner.id} ${name}`) ? [] : `take ${owner.name}/${name}`)),
  ];
}
