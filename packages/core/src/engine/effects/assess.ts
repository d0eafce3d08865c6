import { minuteMs } from '../../base/clock.ts';
import { drainOf, isHub } from '../../model/drain.ts';
import type { Effects } from '../../model/effects.ts';
import type { Inventory } from '../../model/inventory.ts';
import { nodesOf } from '../../model/node.ts';
import { consentOf, type Step } from '../../model/plan.ts';
import { isPolicyActor } from '../../model/policy.ts';
import { loginNodeOf } from '../../ssh/login-node.ts';
import { spentThisMonth } from '../cost/ledger/ledger.ts';
import { highestPricesOf, whyUnpriced } from '../cost/prices/lookup.ts';
import { awaitPrices } from '../cost/prices/wait.ts';
import { machineBillables, project } from '../cost/project.ts';
import { loadsOf, reachesSchedulers } from '../scheduler-queries.ts';
import type { CommandSession, Session } from '../session.ts';
import type { Proposal } from '../start.ts';
import { mustBeUndrained } from './check/drained.ts';
import type { CheckLimits } from './check/limits.ts';
import { deriveEffects, type ListedEffects, stagesOf } from './derive.ts';
import { jobsOn } from './jobs.ts';
import { isSpendingLimited } from './limited.ts';
import { PlanState, type Situation } from './plan-state.ts';
import { lookUp } from './situation.ts';
import { worstBills, worstCost } from './worst-cost.ts';

export interface Assessment {
  situation: Situation;
  effects: Effects;
  limits: CheckLimits;
}

/** Gathers all that `check` goes by. `confirmed` are the effects that were agreed to, if the plan is about to start. */
export async function assess(
  session: CommandSession,
  proposal: Proposal,
  listing: Inventory | undefined,
  confirmed?: Effects,
): Promise<Assessment> {
  const situation = await lookUp(session, proposal, listing, confirmed !== undefined);
  const { plan, present, lease, now } = situation;
  const { cluster } = plan;
  const { budget } = cluster.template;
  const planState = new PlanState(situation);
  const stages = stagesOf(planState);
  const { interrupted: undrained, cancels, ...listed } = deriveEffects(stages, planState);
  // A simulated cluster plays one whose nodes drain at once, and whose jobs cannot be listed.
  const interrupted = reachesSchedulers(session, cluster) || plan.consent?.endJobs ? undrained : [];

  const billsNow = async (): Promise<ReturnType<typeof worstBills>> =>
    worstBills(stages, planState, await highestPricesOf(session, cluster.cloud));
  const isLimited = isSpendingLimited(cluster, session.member) && listed.starts.length > 0;
  const sizes = listed.starts.flatMap((start) => machineBillables(cluster, start.pool, start.sizes));
  const candidates = isLimited
    ? [...(await billsNow()).after.items.map(({ good: billable }) => billable), ...sizes]
    : [];
  const [jobs] = await Promise.all([
    askJobs(session, planState, interrupted, confirmed),
    awaitPrices(session, cluster.cloud, candidates),
  ]);
  const bills = await billsNow();
  const items = { before: bills.before, after: bills.after.items };
  const cost = {
    ...worstCost(bills, isLimited ? sizes : [], situation, await highestPricesOf(session, cluster.cloud)),
    items,
  };
  const ends = jobs.ends === 'unknown' ? jobs.ends : [...cancels, ...jobs.ends];
  const effects = { at: now, ...listed, interrupts: interrupted.map(({ name }) => name), ends, cost };
  const limits: CheckLimits = {
    plan,
    isNew: present === null,
    consent: consentOf(plan),
    lease,
    revokedKeys: present?.revokedKeys ?? [],
    spent:
      present && budget?.monthly !== undefined ? await spentThisMonth(session, cluster) : { known: [], unknown: [] },
    essential: budget?.monthly === undefined ? [] : essentialNodes(planState, stages),
    machines: situation.inventory.machines,
    whyUnpriced: await whyUnpriced(
      session,
      cluster.cloud,
      candidates.filter(({ kind }) => kind === 'machine'),
    ),
    whyNoJobs: jobs.fault,
    drainedByPeople: await askDrained(session, planState, mustBeUndrained(effects, plan, isPolicyActor(session.actor))),
  };
  return { situation, effects, limits };
}

async function askJobs(
  session: Session,
  { before, situation: { plan, inventory, now } }: PlanState,
  nodes: ListedEffects['interrupted'],
  confirmed: Effects | undefined,
): Promise<{ ends: Effects['ends']; fault: string | null }> {
  if (nodes.length === 0) return { ends: [], fault: null };
  if (!reachesSchedulers(session, before)) return { ends: 'unknown', fault: null };
  // A busy queue changes by the second, so a person who has only just agreed to end its jobs is not asked again.
  const isSettled = confirmed && consentOf(plan).endJobs && !isPolicyActor(session.actor);
  if (isSettled && (confirmed.ends === 'unknown' || Math.abs(now - confirmed.at) < minuteMs))
    return { ends: confirmed.ends, fault: null };
  const loads = await loadsOf(session, { cluster: before, inventory }, [...new Set(nodes.map(({ pool }) => pool))]);
  const [fault = null] = [...loads.values()].flatMap((load) => ('fault' in load ? load.fault.message : []));
  return { ends: jobsOn(nodes, loads), fault };
}

async function askDrained(
  session: Session,
  { before, nodes, situation: { inventory } }: PlanState,
  names: readonly string[],
): Promise<Set<string>> {
  if (names.length === 0 || !reachesSchedulers(session, before)) return new Set();
  const meant = new Set(names);
  const pools = new Set(nodes.flatMap(({ name, pool }) => (meant.has(name) && drainOf(before, pool) ? pool : [])));
  const loads = await loadsOf(session, { cluster: before, inventory }, [...pools]);
  const members = [...loads.values()].flatMap((load) => ('members' in load && load.members) || []);
  return new Set(members.flatMap(({ node, drainedByPerson }) => (drainedByPerson && node) || []));
}

/** The nodes through which people get at their files. None stands in for a missing login node that the plan brings back. */
function essentialNodes({ before, situation: { plan, inventory } }: PlanState, stages: readonly Step[][]): string[] {
  const launches = stages.flat().filter((step) => step.kind === 'launch');
  const nodes = nodesOf(plan.cluster, project({ cluster: plan.cluster, inventory }, launches).inventory.machines);
  const login = loginNodeOf(before, nodes).node;
  return nodes.flatMap((node) =>
    node === login || (node.id !== null && !node.stray && isHub(before.template, node.pool)) ? node.name : [],
  );
}
