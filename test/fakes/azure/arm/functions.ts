import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { keyIn } from './wire.ts';

const hash = (parts: string[]) => createHash('sha256').update(parts.join('-')).digest('hex');
const sizeOf = (value: any) => value?.length ?? Object.keys(value ?? {}).length;

/** The template functions that depend on their arguments alone. The hashes are steady, but are not Azure's. */
export const pureFunctions: Record<string, (...args: any[]) => unknown> = {
  concat: (...parts) => (Array.isArray(parts[0]) ? parts.flat() : parts.join('')),
  format: (text, ...args) =>
    text.replaceAll(/\{(\d+)(?::D(\d+))?\}/gi, (_: string, index: number, width = 0) =>
      String(args[index]).padStart(width, '0'),
    ),
  base64: (text) => Buffer.from(text).toString('base64'),
  base64tostring: (text) => Buffer.from(text, 'base64').toString(),
  uniquestring: (...parts) => hash(parts).slice(0, 13),
  guid: (...parts) => hash(parts).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5'),
  string: (value) => (typeof value === 'string' ? value : JSON.stringify(value)),
  int: Number,
  bool: (value) => ['true', '1'].includes(String(value).toLowerCase()),
  json: JSON.parse,
  tolower: (text) => text.toLowerCase(),
  toupper: (text) => text.toUpperCase(),
  trim: (text) => text.trim(),
  replace: (text, from, to) => text.split(from).join(to),
  split: (text, separator) => text.split(separator),
  join: (items, separator) => items.join(separator),
  substring: (text, start, length = Infinity) => text.slice(start, start + length),
  padleft: (value, width, filler = ' ') => String(value).padStart(width, filler),
  take: (items, count) => items.slice(0, count),
  skip: (items, count) => items.slice(count),
  first: (items) => items[0],
  last: (items) => items.at(-1),
  length: sizeOf,
  empty: (value) => sizeOf(value) === 0,
  contains: (whole, part) => whole.includes?.(part) ?? keyIn(whole, part) !== undefined,
  union: (...parts) => (Array.isArray(parts[0]) ? [...new Set(parts.flat())] : Object.assign({}, ...parts)),
  range: (start, length) => Array.from({ length }, (_, index) => start + index),
  createarray: (...items) => items,
  createobject: (...args) => Object.fromEntries(args.flatMap((key, at) => (at % 2 ? [] : [[key, args[at + 1]]]))),
  coalesce: (...values) => values.find((value) => value !== null) ?? null,
  equals: isDeepStrictEqual,
  not: (value) => !value,
  and: (...values) => values.every(Boolean),
  or: (...values) => values.some(Boolean),
  greater: (a, b) => a > b,
  less: (a, b) => a < b,
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => Math.trunc(a / b),
  mod: (a, b) => a % b,
  true: () => true,
  false: () => false,
  null: () => null,
};
