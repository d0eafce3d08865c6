import * as z from 'zod';
import { moneySchema } from '../model/money.ts';

/** What a cloud's list last said of one billable resource, and how the last request for it stands. */
export const quoteSchema = z.object({
  price: moneySchema.extend({ asOf: z.number() }).nullable(),
  state: z.enum(['asked', 'answered', 'failed']),
  /** When it came to that state. */
  at: z.number(),
  /** Why the last request to end failed. */
  fault: z.string().nullable(),
  /** Of the one quote that stands for every type of machine: the price of each, by its name in lower case. */
  machines: z.object({ currency: z.string(), hourly: z.record(z.string(), z.number()), asOf: z.number() }).optional(),
});
export type Quote = z.infer<typeof quoteSchema>;
