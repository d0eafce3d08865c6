import type * as z from 'zod';
import { defined } from '../base/defined.ts';
import { scalar } from '../cloud/config/values.ts';
import type { PriceList } from '../model/money.ts';
import type { Section } from './section.ts';

const highestPrice = 1_000_000;

const price: z.ZodType<number> = scalar(
  'a price',
  `Write a number from 0 to ${highestPrice}, with a decimal point and no currency, such as 0.05.`,
  (value) => (/^\d*\.?\d+$/.test(value) && Number(value) <= highestPrice ? Number(value) : undefined),
);

export const currencyCode: z.ZodType<string> = scalar(
  'a currency',
  'Write its three-letter code, such as EUR.',
  (value) => (/^[a-z]{3}$/i.test(value) ? value.toUpperCase() : undefined),
);

/** A cloud's `prices`, `other_prices` and `currency`. Undefined if it has none of them. */
export function readPrices(cloud: Section): PriceList | undefined {
  const isPriced = ['prices', 'other_prices', 'currency'].filter((key) => cloud.has(key)).length > 0;
  if (!isPriced) return undefined;
  const currency = cloud.optional('currency', currencyCode);
  const machines = readTable(cloud.section('prices'));
  const others = cloud.section('other_prices');
  const disks = readByType(others, 'disk_gb_month') ?? {};
  const address = others.optional('address_hour', price);
  const nat = others.optional('nat_hour', price);
  const storage = defined({
    backup: others.optional('backup_gb_month', price),
    image: others.optional('image_gb_month', price),
    filesystems: readByType(others, 'filesystem_gb_month'),
  });
  others.close();
  return { currency: currency ?? null, machines, disks, address: address ?? null, nat: nat ?? null, ...storage };
}

function readByType(others: Section, key: string): Record<string, number> | undefined {
  if (others.holdsKeys(key)) return readTable(others.section(key));
  const any = others.optional(key, price);
  return any === undefined ? undefined : { default: any };
}

function readTable(table: Section): Record<string, number> {
  return Object.fromEntries(
    table.keys().flatMap((name) => {
      // Between braces, YAML reads `small: 0,05` as a price of 0 and a key 05.
      if (!table.has(name) && /^\d+$/.test(name))
        table.report(
          [name],
          'This looks like the rest of a price that has a comma in it. Write a decimal point, as in 0.05.',
        );
      const amount = !table.has(name) && /^\d+$/.test(name) ? undefined : table.required(name, price, '0.05');
      return amount === undefined ? [] : [[name, amount]];
    }),
  );
}
