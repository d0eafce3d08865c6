import * as z from 'zod';
import type { Resolution } from '../model/cluster.ts';
import type { Billable, Money } from '../model/money.ts';
import type { Settings } from '../model/template.ts';

/** A cloud's list of prices. */
export interface Pricing {
  /** For one hour. Null if the list does not have it. Throws if the list cannot be read. */
  quote(billable: PricedItem, asking: QuoteOptions): Promise<Money | null>;
}

export interface QuoteOptions {
  /** The config's, for a list that can convert to it. */
  currency: string | null;
  signal: AbortSignal;
}

/** An item as a cloud's price list names it, with nothing left to a default. */
export const listedSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('machine'),
    type: z.string(),
    spot: z.boolean(),
    zone: z.string().nullable(),
    windows: z.literal(true).optional(),
  }),
  z.object({ kind: z.literal('disk'), type: z.string(), sizeGb: z.int() }),
  /** One GB of it. */
  z.object({ kind: z.literal('filesystem'), type: z.string() }),
  /** A snapshot is one GB of a backup or of an image. */
  z.object({ kind: z.enum(['address', 'nat', 'snapshot']) }),
]);
export type PricedItem = z.infer<typeof listedSchema>;

/** What is known of a provider's prices without calling it. */
export interface Billing {
  /** If it is not US dollars. */
  currency?(settings: Settings): string;
  /** What a disk is taken for if its type or size is left to the cloud. */
  usualDisk?: { type?: string; sizeGb?: number };
  /** What a file system is made as, with the cloud's choices filled in. With a null size, it is billed by what it holds. */
  usualFilesystem?(asked: { sizeGb: number | null; type: string | null }): { sizeGb: number | null; type: string };
  /** The size of a Windows node's disk, if that is left to the cloud. */
  windowsDiskGb?: number;
  /** The pools whose image is Windows, for a record that says so only in the provider's own details. */
  windowsPools?(resolution: Resolution): string[];
  /** What an hour at full load adds to a listed price, if anything. */
  loadCharge?(billable: Billable): Money | null;
  /** The price for one hour, on a cloud that sends no bill. */
  fixedPrice?(billable: Billable): number;
  /** For a provider that has `pricing`. */
  list?: {
    /** Tells one list from another. Null if the cloud's endpoint is not the public one, and names no list of its own. */
    source(settings: Settings): string | null;
    /** The type that a pool's size stands for. */
    typeOf(size: string): string;
  };
}
