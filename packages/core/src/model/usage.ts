import * as z from 'zod';
import { itemSchema, moneySchema } from './money.ts';
import { cloudSchema } from './template.ts';

const holdingSchema = itemSchema.extend({
  /** The listing that tells of it. A writer that lacks one keeps what the line before says. */
  from: z.enum(['machines', 'networks', 'volumes']),
  actor: z.string(),
  /** Of one, for an hour, as it was known when the line was written. */
  price: moneySchema.extend({ asOf: z.number().nullable() }).nullable(),
});

/** What is billed, and whom it is put down to. */
export type Holding = z.infer<typeof holdingSchema>;

const ownerSchema = z.object({ actor: z.string(), pool: z.string(), numbers: z.string() });

/** Whose command started these nodes. `numbers` is as `formatRanges` writes it. */
export type Owner = z.infer<typeof ownerSchema>;

export const usageSchema = z.object({
  at: z.number(),
  name: z.string(),
  cloud: cloudSchema,
  holdings: z.array(holdingSchema),
  /** Words for what is billed besides, and is in no listing. */
  untold: z.array(z.string()),
  owners: z.array(ownerSchema),
  /** `found` if the cluster was there before anything counted it. The others end the count. */
  event: z.enum(['found', 'destroyed', 'forgotten']).optional(),
});

/** A line of a ledger: all that a cluster is billed for, from `at` until the next line. None depends on another. */
export type LedgerLine = z.infer<typeof usageSchema>;

export function isClosing(usage: LedgerLine): usage is LedgerLine & { event: 'destroyed' | 'forgotten' } {
  return usage.event === 'destroyed' || usage.event === 'forgotten';
}
