import * as z from 'zod';
import { formatCidr, parseCidr } from '../../base/cidr.ts';
import { durationRule, millisecondsOf } from '../../base/duration.ts';
import { mostNodes } from '../../model/names.ts';

// The schemas of single config values. Every scalar arrives as text, so that `4` and `"4"` are one count and
// `1.10` stays the tag that it was typed as.

/** Text as typed, spaces and line ends included. */
export const verbatim: z.ZodType<string> = z
  .string({ error: 'Expected a single value here, not a list or keys.' })
  .refine((value) => !value.includes('\uFFFD'), 'This holds bytes that are not UTF-8. Save the file as UTF-8.');

export const text: z.ZodType<string> = verbatim
  .transform((value) => value.trim())
  .refine((value) => value !== '', 'This is empty. Give it a value, or remove the key.');

/** A value that `read` understands. `fix` is a sentence that says what to write instead. */
export function scalar<T>(what: string, fix: string, read: (value: string) => T | undefined): z.ZodType<T> {
  return text.transform((value, context) => {
    const result = read(value);
    if (result !== undefined) return result;
    context.addIssue({ code: 'custom', message: `${JSON.stringify(value.slice(0, 80))} is not ${what}. ${fix}` });
    return z.NEVER;
  });
}

export function matching(pattern: RegExp, what: string, fix: string): z.ZodType<string> {
  return scalar(what, fix, (value) => (pattern.test(value) ? value : undefined));
}

export function oneOf<const T extends string>(what: string, choices: readonly T[]): z.ZodType<T> {
  return scalar(what, `Choose from: ${choices.join(', ')}.`, (value) => choices.find((choice) => choice === value));
}

export function wholeNumber(what: string, least: number, most: number): z.ZodType<number> {
  return scalar(what, `Write a whole number from ${least} to ${most}.`, (value) => {
    // `1.000` is left out: it means a thousand in much of the world.
    const number = /^\+?\d+(\.0)?$/.test(value) ? Number(value) : NaN;
    return number >= least && number <= most ? number : undefined;
  });
}

export const count: z.ZodType<number> = wholeNumber('a count', 0, mostNodes);

export const gigabytes: z.ZodType<number> = scalar(
  'a disk size',
  'Write it in whole gigabytes, such as 100.',
  (value) => {
    const match = /^([1-9]\d{0,4}) ?(G|GB|GiB)?$/i.exec(value);
    return match ? Number(match[1]) : undefined;
  },
);

export const duration: z.ZodType<number> = scalar('a length of time', durationRule, millisecondsOf);

export const userName: z.ZodType<string> = matching(
  /^[A-Za-z_][\w.-]{0,31}$/,
  'a user name',
  "Write the image's login user, such as ubuntu.",
);

export const flag: z.ZodType<boolean> = scalar('true or false', 'Write one of those two.', (value) => {
  if (/^(true|yes|on)$/i.test(value)) return true;
  return /^(false|no|off)$/i.test(value) ? false : undefined;
});

export const cidr: z.ZodType<string> = text.transform((value, context) => {
  const range = parseCidr(value);
  if (range && formatCidr(range) === value) return value;
  const single = parseCidr(`${value}/32`);
  let message = `${JSON.stringify(value.slice(0, 80))} is not an IPv4 range. Write it like 10.0.0.0/16.`;
  if (range) message = `${value} does not start at its range's first address. Write ${formatCidr(range)}.`;
  if (single) message = `${value} is an address, not a range. Add a prefix length, as in ${formatCidr(single)}.`;
  context.addIssue({ code: 'custom', message });
  return z.NEVER;
});

/** A list, or a single value that stands for a list of one. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
}

export function mapOf<T>(item: z.ZodType<T>): z.ZodType<Record<string, T>> {
  return z.record(z.string(), item, { error: 'Expected `name: value` lines here.' });
}
