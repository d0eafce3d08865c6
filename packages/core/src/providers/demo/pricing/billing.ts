import type { Billing } from '../../../cloud/pricing.ts';
import { hoursInMonth } from '../../../model/money.ts';

const usualDiskGb = 20;
const largeHourly = 0.08;
const spotShare = 0.3;
const sharesOfLarge = new Map([
  ['nano', 1 / 16],
  ['micro', 1 / 8],
  ['small', 1 / 4],
  ['medium', 1 / 2],
  ['xlarge', 2],
]);

/** A name that ends as AWS's do is priced by that ending, and any other as a large. */
function hourlyOf(type: string): number {
  const [, multiple, ending = ''] = /(?:^|\.)([1-9]\d{0,2})?([a-z]+)$/.exec(type) ?? [];
  return largeHourly * (sharesOfLarge.get(ending) ?? 1) * Number(multiple ?? 1);
}

/** One with no size grows with its data, and one with a size is billed for that. */
export const usualFilesystem: NonNullable<Billing['usualFilesystem']> = (asked) => {
  const type = asked.type ?? (asked.sizeGb === null ? 'elastic' : 'provisioned');
  return { type, sizeGb: isElastic(type) ? null : (asked.sizeGb ?? 100) };
};

function isElastic(type: string | null): boolean {
  return /^(elastic|efs-)/i.test(type ?? '');
}

export const billing: Billing = {
  usualFilesystem,
  usualDisk: { sizeGb: usualDiskGb },
  fixedPrice(billable) {
    if (billable.kind === 'machine') return hourlyOf(billable.type) * (billable.spot ? spotShare : 1);
    if (billable.kind === 'disk') return ((billable.sizeGb ?? usualDiskGb) * 0.073) / hoursInMonth;
    if (billable.kind === 'filesystem') return (isElastic(billable.type) ? 0.292 : 0.146) / hoursInMonth;
    if (billable.kind === 'backup' || billable.kind === 'image') return 0.0365 / hoursInMonth;
    return billable.kind === 'nat' ? 0.04 : 0.005;
  },
};
