import { listed } from '../../../base/wording.ts';
import type { Demand, MachineDemand } from '../../../cloud/demand.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { optionalLook } from '../../../cloud/optional-look.ts';
import { fitQuotas } from '../../../cloud/quota.ts';
import type { AwsSession } from '../session.ts';
import { readFreePlanTypes } from './account.ts';
import { checkDeletionRights } from './deletion-rights.ts';
import { type DryRun, openDryRuns } from './dry-run.ts';
import { checkFilesystemRights } from './filesystem-rights.ts';
import { inEveryMarket, readQuotas } from './quotas.ts';
import { readReservationRoom } from './reservations.ts';

export async function preflight(session: AwsSession, demands: readonly Demand[]): Promise<Findings> {
  const findings: Findings = { faults: [], notes: [] };
  const [{ quotas, ...needs }, reservations, machines] = await Promise.all([
    readQuotas(session, demands, findings),
    readReservationRoom(session, demands, findings),
    startable(session, demands, findings),
    ...demands.map((demand) => checkDeletionRights(session, demand, findings)),
    ...demands.map((demand) => checkFilesystemRights(session, demand, findings)),
  ]);
  const fit = fitQuotas([...reservations, ...quotas], { ...needs, machines: machines.map(inEveryMarket) });
  // The reads end in any order.
  return {
    faults: [...findings.faults.toSorted(), ...fit.faults],
    notes: [...new Set(findings.notes.toSorted()), ...fit.notes],
  };
}

/** The demands for machines, without the types that the account may not start. */
async function startable(
  session: AwsSession,
  demands: readonly Demand[],
  findings: Findings,
): Promise<MachineDemand[]> {
  const asks = (...actions: MachineDemand['action'][]): Demand[] =>
    demands.filter(({ machines }) => machines.some(({ action }) => actions.includes(action)));
  const plan = { subject: 'Whether the account is on the Free plan', permission: 'freetier:GetAccountPlanState' };
  const [free, dryRuns] = await Promise.all([
    asks('launch', 'resize').length > 0
      ? optionalLook(findings, plan, session.attempt('read it', readFreePlanTypes(session)))
      : undefined,
    Promise.all(asks('launch').map(async (demand) => [demand, await openDryRuns(session, demand)] as const)),
  ]);
  const freeTypes = free?.map(({ InstanceType }) => String(InstanceType)).toSorted();
  const checked = demands.flatMap((demand) =>
    demand.machines.map(async (machines) => {
      const inPlan = freeTypes && machines.action !== 'on' ? withinFreePlan(machines, freeTypes, findings) : machines;
      const dryRun = machines.action === 'launch' ? new Map(dryRuns).get(demand) : undefined;
      return dryRun ? permitted(inPlan, dryRun, findings) : inPlan;
    }),
  );
  return (await Promise.all(checked)).filter(({ types }) => types.length > 0);
}

function withinFreePlan(machines: MachineDemand, freeTypes: string[], findings: Findings): MachineDemand {
  const types = machines.types.filter((type) => freeTypes.includes(type));
  const others = machines.types.filter((type) => !types.includes(type));
  if (others.length === 0) return machines;
  const cause = `This account is on AWS's Free plan, which does not allow ${listed(others)}`;
  const { name } = machines.pool;
  if (types.length > 0) findings.notes.push(`${cause}, so ${name} will use its other sizes.`);
  else
    listFor(machines, findings).push(
      `${cause}. Give ${name} one of ${listed(freeTypes)}, or upgrade to the paid plan in the Billing console.`,
    );
  return { ...machines, types };
}

/** Asks for one type after another, as a launch does, until one is allowed. */
async function permitted(machines: MachineDemand, dryRun: DryRun, findings: Findings): Promise<MachineDemand> {
  const { pool, types } = machines;
  const refusals: string[] = [];
  for (const type of types) {
    const refusal = await dryRun(pool, type);
    if (refusal?.isOfFallback)
      findings.notes.push(`A dry run in a market that ${pool.name} falls back on was refused. ${refusal.message}`);
    else if (refusal && !refusal.isCertain)
      findings.notes.push(
        `A dry run without the cluster's network was refused, and the launch may be too. ${refusal.message}`,
      );
    if (!refusal?.isCertain) break;
    refusals.push(refusal.message);
  }
  const left = types.slice(refusals.length);
  if (refusals.length > 0 && left.length > 0)
    findings.notes.push(
      `This account may not launch ${listed(types.slice(0, refusals.length))}, so ${pool.name} will use its other sizes.`,
    );
  else listFor(machines, findings).push(...refusals.slice(0, 1));
  return { ...machines, types: left };
}

/** A plan succeeds without the machines that it does not require. */
function listFor({ required }: MachineDemand, { faults, notes }: Findings): string[] {
  return required > 0 ? faults : notes;
}
