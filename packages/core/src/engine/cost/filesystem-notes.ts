import { hoursInMonth, type PriceOf } from '../../model/money.ts';
import type { Draft } from '../../model/plan.ts';
import { formatMoney } from '../report/money.ts';

/** An estimate counts a new, elastic file system as nearly empty, so the plan says what filling it costs. */
export function notesOnFilesystems({ stages }: Draft, priceOf: PriceOf): string[] {
  return stages
    .flat()
    .flatMap((step) => (step.kind === 'connect' ? step.filesystems : []))
    .flatMap(({ name, create }) => {
      if (!create || create.sizeGb !== null) return [];
      const price = priceOf({ kind: 'filesystem', type: create.type });
      const billed = `The file system ${name} is billed by what it holds`;
      if (!price) return `${billed}.`;
      const rate = formatMoney({ ...price, amount: price.amount * hoursInMonth });
      return `${billed}, at ${rate} a month for each GB. This estimate counts 1 GB.`;
    });
}
