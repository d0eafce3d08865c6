import { type Billable, hoursInMonth } from '../../../model/money.ts';
import type { Cloud } from '../../../model/template.ts';
import { definitionOf } from '../../../providers/registry.ts';

/** For one hour, by the config. */
export function writtenPrice({ provider, prices }: Cloud, billable: Billable): number | null {
  if (!prices) return null;
  if (billable.kind === 'machine') return firstOf(prices.machines, [billable.type, billable.size]);
  if (billable.kind === 'address' || billable.kind === 'nat') return prices[billable.kind];
  if (billable.kind !== 'disk') {
    const perGb =
      billable.kind === 'filesystem'
        ? firstOf(prices.filesystems ?? {}, [billable.type ?? undefined, 'default'])
        : (prices[billable.kind] ?? null);
    return perGb === null ? null : perGb / hoursInMonth;
  }
  const usual = definitionOf(provider).billing?.usualDisk;
  const monthly = firstOf(prices.disks, [billable.type ?? usual?.type, 'default']);
  if (monthly === null || monthly === 0) return monthly;
  const sizeGb = billable.sizeGb ?? usual?.sizeGb;
  return sizeGb === undefined ? null : (monthly * sizeGb) / hoursInMonth;
}

/** Azure takes a type's name in any case. */
function firstOf(table: Record<string, number>, names: (string | undefined)[]): number | null {
  const entries = Object.entries(table);
  for (const name of names) {
    const entry =
      entries.find(([key]) => key === name) ?? entries.find(([key]) => key.toLowerCase() === name?.toLowerCase());
    if (entry) return entry[1];
  }
  return null;
}
