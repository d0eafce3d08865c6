import type * as z from 'zod';
import { defined } from '../base/defined.ts';
import { scalar } from '../cloud/config/values.ts';
import type { Budget } from '../model/policy.ts';
import { currencyCode } from './prices.ts';
import type { Section } from './section.ts';

const highestSum = 1_000_000_000;

const sum: z.ZodType<number> = scalar(
  'a sum of money',
  `Write a number above 0 and up to ${highestSum}, with no currency and no commas, such as 1000 or 2.50.`,
  (value) =>
    /^\d*\.?\d+$/.test(value) && Number(value) > 0 && Number(value) <= highestSum ? Number(value) : undefined,
);

export function readBudget(template: Section): Budget | undefined {
  if (!template.has('budget')) return undefined;
  const advice = 'Say what it limits, as in `budget: {hourly: 5, monthly: 1000}`.';
  if (!template.holdsKeys('budget')) {
    template.report(['budget'], advice);
    return undefined;
  }
  const section = template.section('budget');
  const budget = defined({
    hourly: section.optional('hourly', sum),
    monthly: section.optional('monthly', sum),
    currency: section.optional('currency', currencyCode),
  });
  if (!section.has('hourly') && !section.has('monthly')) template.report(['budget'], advice);
  // Between braces, YAML reads `monthly: 1,000` as a sum of 1 and a key 000.
  for (const key of section.keys().filter((name) => /^[\d.]+$/.test(name) && !section.has(name)))
    section.report(
      [key],
      'This looks like the rest of an amount that has a comma in it. Write it with no commas, such as 1000 or 2.50.',
    );
  section.close();
  return budget;
}
