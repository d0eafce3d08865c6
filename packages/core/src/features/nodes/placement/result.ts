import type { Run } from '../../../engine/runner/run.ts';
import type { Machine } from '../../../model/inventory.ts';
import { marketsOf } from '../../../model/placement.ts';
import type { Choice } from './order.ts';
import type { Placer } from './placer.ts';
import { describeObtained, spellZone } from './wording.ts';

/** For each run, by pool. A rebuild has several launch steps for one pool. */
const obtained = new WeakMap<Run, Map<string, Choice[]>>();

/**
 * Has the operation's result say what a step's running nodes are, unless the plan has said so already. `earlier` are
 * the machines that its nodes had when it began, as after a crash.
 */
export function reportObtained(
  run: Run,
  placer: Placer,
  earlier: readonly Machine[],
  booted: ReadonlySet<string>,
): void {
  const { pool, launched, newHome } = placer;
  const markets = marketsOf(pool);
  const types = run.cluster.resolution.pools.find(({ name }) => name === pool.name)?.types ?? [];
  const all = new Map(launched);
  for (const { id, market = markets[0] ?? 'on-demand', type, zone } of earlier) all.set(id, { market, type, zone });

  const byPool = obtained.get(run) ?? new Map<string, Choice[]>();
  const machines = [...(byPool.get(pool.name) ?? []), ...[...booted].flatMap((id) => all.get(id) ?? [])];
  obtained.set(run, byPool.set(pool.name, machines));
  const hadOptions = markets.length > 1 || pool.zones !== undefined || newHome !== null;
  if (machines.length === 0 || !(hadOptions || machines.some(({ type }) => types.indexOf(type) > 0))) return;

  const place = ({ zone }: Choice): number => (Array.isArray(pool.zones) ? pool.zones.indexOf(zone ?? '') : 0);
  machines.sort(
    (a, b) =>
      markets.indexOf(a.market) - markets.indexOf(b.market) ||
      types.indexOf(a.type) - types.indexOf(b.type) ||
      place(a) - place(b) ||
      (a.zone ?? '').localeCompare(b.zone ?? ''),
  );
  const moved = newHome === null ? '' : ` The pool has moved to ${spellZone(newHome)}.`;
  run.epilogue.set(`launch ${pool.name}`, `${pool.name}: ${describeObtained(machines)}.${moved}`);
}
