import { XMLBuilder, XMLParser } from 'fast-xml-parser';
import * as z from 'zod';

export type Vector = Record<string, string>;

/** What OpenNebula calls a template: single and vector attributes, of which any may repeat. */
export type Attributes = Record<string, string | Vector | Vector[] | undefined>;

const parser = new XMLParser({ parseTagValue: false, ignoreDeclaration: true });
const builder = new XMLBuilder();

/** OpenNebula also takes `KEY="value"` lines, but they have no way to write a value that ends in a backslash. */
export function writeTemplate(attributes: Attributes): string {
  return builder.build({ TEMPLATE: attributes });
}

/** Undefined if it is no XML. */
export function readXml(text: string): unknown {
  try {
    return parser.parse(text);
  } catch {
    return undefined;
  }
}

/** An empty element reads as empty text. */
export function element<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value) => (value === '' || value === undefined ? {} : value), z.object(shape));
}

export function repeated<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => [value ?? []].flat(), z.array(item));
}

/** A free attribute, which someone may have repeated or made a vector. That must not spoil a whole listing. */
export const single: z.ZodType<string | undefined> = z.preprocess(
  (value) => [value].flat().find((item) => typeof item === 'string' && item !== ''),
  z.string().optional(),
);

export const vectors: z.ZodType<Vector[]> = repeated(z.record(z.string(), z.string()).catch({}));
export const digits: z.ZodType<string> = z.string().regex(/^\d+$/);
export const integer: z.ZodType<number> = digits.transform(Number);
export const idList: z.ZodType<string[]> = element({ ID: repeated(digits) }).transform(({ ID }) => ID);

/** The last argument of an `update`. A merge replaces only the attributes that it names. */
export const updateWays = { replace: 0, merge: 1 } as const;
