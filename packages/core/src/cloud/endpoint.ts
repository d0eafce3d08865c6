import type * as z from 'zod';
import { text } from './config/values.ts';

const isWebUrl = (value: string): boolean => /^https?:\/\//i.test(value) && URL.canParse(value);
const isBare = (value: string): boolean => !/[@?#]/.test(value);

/** An http or https URL with no credentials, query or fragment. */
export function isPlainUrl(value: string): boolean {
  return isWebUrl(value) && isBare(value);
}

/** A config key for the address of an API. No message repeats the value, which may hold a password. */
export function endpointLike(example: string, { httpsOnly = false } = {}): z.ZodType<string> {
  return text
    .refine((value) => isWebUrl(value) && (!httpsOnly || /^https:/i.test(value)), {
      error: `This is not an ${httpsOnly ? 'https' : 'http or https'} URL. Write it like ${example}.`,
      abort: true,
    })
    .refine(isBare, 'This URL must not hold credentials or a query. Remove them.');
}
