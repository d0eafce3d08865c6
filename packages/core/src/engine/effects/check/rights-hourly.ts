import { listed } from '../../../base/wording.ts';
import type { AccessRule } from '../../../model/config.ts';
import type { Effects } from '../../../model/effects.ts';
import { amountIn, exact } from '../../../model/money.ts';
import { currencyOf } from '../../cost/prices/lookup.ts';
import { formatMoney } from '../../report/money.ts';
import { describeUnpriced } from './budget.ts';
import type { Excess, PricedMachine, RightsFacts } from './rights-facts.ts';

/** Its messages name no cluster but the plan's own: a member may be billed in one that they can no longer see. */
export function overHourly(
  { maxHourly }: AccessRule,
  _: Effects,
  { plan, spending, unpricedResources }: RightsFacts,
): Excess | null {
  if (!maxHourly) return null;
  const { name, cloud, template } = plan.cluster;
  if (unpricedResources.length > 0)
    return {
      limit: 0,
      message: `${name}: this would create ${listed(unpricedResources)}, and a stack's resources have no known price, so your max_hourly cannot be enforced. Nothing was changed. Ask an admin to run \`muster ${plan.command}\`.`,
    };
  if (!spending) return null;

  const { amount: limit, currency: given } = maxHourly;
  const currency = given ?? currencyOf(cloud);
  const isUnpriced = ({ price }: PricedMachine): boolean => price?.currency !== currency;
  for (const machines of [spending.machines, spending.otherMachines]) {
    const first = machines.find(isUnpriced);
    if (!first) continue;
    const isHere = machines === spending.machines;
    const unpriced = machines.filter((machine) => isUnpriced(machine) && machine.cloud === first.cloud);
    const subject = { name, cloud: first.cloud, currency, whyUnpriced: isHere ? spending.whyUnpriced : [] };
    const words = isHere ? 'your max_hourly' : 'your max_hourly, which counts your other clusters too,';
    return { limit: 0, message: describeUnpriced(unpriced, subject, words) };
  }

  const [here, elsewhere] = [amountIn(spending.here, currency), amountIn(spending.elsewhere, currency)];
  if (exact(here + elsewhere) <= limit) return null;
  const spell = (amount: number): string => formatMoney({ amount: exact(amount), currency });
  const hasPolicies = template.schedule || template.pools.some(({ autoscale, schedule }) => autoscale ?? schedule);
  return {
    limit,
    message:
      `${name} could cost an estimated ${spell(here)} an hour${hasPolicies ? ', with what autoscaling and schedules may start' : ''}` +
      `${elsewhere > 0 ? `, and your other clusters and nodes ${spell(elsewhere)}` : ''}. ` +
      `You are allowed at most ${spell(limit)} in all (max_hourly). Nothing was changed. ` +
      `Ask for less, ${elsewhere > 0 ? 'power off what you do not need, ' : ''}or ask an admin.`,
  };
}
