import * as z from 'zod';

/** `currency` is a code of ISO 4217. */
export const moneySchema = z.object({ amount: z.number(), currency: z.string() });
export type Money = z.infer<typeof moneySchema>;

export const hoursInMonth = 730;

export const estimateSchema = z.object({ known: z.array(moneySchema), unknown: z.array(z.string()) });

/** A sum of what has a price, one for each currency, and the words for what has none. */
export type Estimate = z.infer<typeof estimateSchema>;

/** The part of an estimate that is in one currency. */
export function amountIn({ known }: Estimate, currency: string): number {
  return known.find((sum) => sum.currency === currency)?.amount ?? 0;
}

/** What a plan does to its cluster's hourly rate, by the prices of when it was last shown. */
export const planCostSchema = z.object({
  change: estimateSchema,
  after: estimateSchema,
  pricesAsOf: z.number().nullable(),
  notes: z.array(z.string()),
  warnings: z.array(z.string()),
  /** The plan's machines are gone by its end, so only a note tells their cost. */
  temporary: z.literal(true).optional(),
});
export type PlanCost = z.infer<typeof planCostSchema>;

/** What the config says of a cloud's prices. All are for one hour, but for storage. */
export const priceListSchema = z.object({
  /** Null stands for the provider's. */
  currency: z.string().nullable(),
  /** By size or type. */
  machines: z.record(z.string(), z.number()),
  /** For one GB and one month, by type or as `default`. */
  disks: z.record(z.string(), z.number()),
  address: z.number().nullable(),
  nat: z.number().nullable(),
  /** For one GB and one month. */
  backup: z.number().optional(),
  image: z.number().optional(),
  /** As `disks`. */
  filesystems: z.record(z.string(), z.number()).optional(),
});
export type PriceList = z.infer<typeof priceListSchema>;

/** A thing that a cloud bills by the hour, as far as its price goes. */
export const billableSchema = z.discriminatedUnion('kind', [
  /** `size` is the template's word for `type`. */
  z.object({
    kind: z.literal('machine'),
    type: z.string(),
    size: z.string(),
    spot: z.boolean(),
    zone: z.string().nullable(),
    /** With a licence for Windows. Left out otherwise. */
    windows: z.literal(true).optional(),
  }),
  /** A node's own disk, or a volume. Null stands for the provider's default. */
  z.object({ kind: z.literal('disk'), type: z.string().nullable(), sizeGb: z.int().nullable() }),
  /** One GB of a shared file system. */
  z.object({ kind: z.literal('filesystem'), type: z.string().nullable() }),
  z.object({ kind: z.literal('address') }),
  z.object({ kind: z.literal('nat') }),
  /** One GB of it. No ledger counts these. */
  z.object({ kind: z.enum(['backup', 'image']) }),
]);
export type Billable = z.infer<typeof billableSchema>;

/** So many of a billable resource. `pool` is null for what is the whole cluster's. */
export const itemSchema = z.object({ good: billableSchema, pool: z.string().nullable(), count: z.int() });
export type Item = z.infer<typeof itemSchema>;

/** For one hour. `asOf` is when the cloud gave it, and null for a price from the config. */
export interface Price extends Money {
  asOf: number | null;
}

/** Null for a price that is not known. */
export type PriceOf = (billable: Billable) => Price | null;

export function sumOf(estimates: readonly Estimate[]): Estimate {
  const sums = new Map<string, number>();
  for (const { amount, currency } of estimates.flatMap(({ known }) => known))
    sums.set(currency, (sums.get(currency) ?? 0) + amount);
  return {
    known: [...sums].map(([currency, amount]) => ({ amount, currency })),
    unknown: [...new Set(estimates.flatMap(({ unknown }) => unknown))],
  };
}

export function times({ known, unknown }: Estimate, factor: number): Estimate {
  return { known: known.map(({ amount, currency }) => ({ amount: amount * factor, currency })), unknown };
}

/** What a cluster costs as it stands. */
export interface Rate {
  hourly: Estimate;
  /** Words for the kinds of thing that it is billed for. */
  billed: string[];
  /** When the cloud gave the oldest of its prices. Null if none came from a cloud. */
  pricesAsOf: number | null;
  /** What it is the sum of, where a listing gave it. `each` is for one of an item, and one hour. */
  items?: (Item & { each: Estimate })[];
}

export const unlistedRate: Rate = {
  hourly: { known: [], unknown: ['what could not be listed'] },
  billed: [],
  pricesAsOf: null,
};

/** Drops what sums of binary fractions leave behind, so that three times 0.1 is 0.3. */
export function exact(amount: number): number {
  return Number(amount.toPrecision(12));
}
