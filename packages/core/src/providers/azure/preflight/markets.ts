import type { Demand, MachineDemand } from '../../../cloud/demand.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { type Market, marketsOf } from '../../../model/placement.ts';
import type { AzureSession } from '../session.ts';
import { countReserved } from './reservations.ts';

/** With the markets that its machines may come from, in the order in which they are tried. */
export interface MarketDemand extends MachineDemand {
  markets: Market[];
}

/** Splits a demand's machines by what they count against. */
export async function byMarket(session: AzureSession, demand: Demand, findings: Findings): Promise<MarketDemand[]> {
  const reserved = await countReserved(session, demand, findings);
  const resized = demand.released.flatMap(({ action, machine }) => (action === 'resize' ? machine : []));
  const take = (pool: string, count: number): Market[] =>
    resized
      .filter((machine) => machine.pool === pool)
      .slice(0, count)
      .flatMap((machine) => resized.splice(resized.indexOf(machine), 1))
      .map(({ market = 'on-demand' }) => market);

  return demand.machines.flatMap((wanted) => {
    const { action, pool, count, required } = wanted;
    const others = marketsOf(pool).filter((market) => market !== 'reserved');
    // A VM keeps its market in a new size.
    const kept = action === 'resize' ? take(pool.name, count) : [];
    if (kept.length > 0) return kept.map((market) => ({ ...wanted, count: 1, required: 1, markets: [market] }));
    const first = others.length === 0 ? count : (reserved.get(wanted) ?? 0);
    const parts: MarketDemand[] = [
      { ...wanted, count: first, required: Math.min(first, required), markets: ['reserved'] },
      { ...wanted, count: count - first, required: Math.max(0, required - first), markets: others },
    ];
    return parts.filter((part) => part.count > 0);
  });
}
