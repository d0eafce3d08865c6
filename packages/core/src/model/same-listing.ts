import { isDeepStrictEqual } from 'node:util';
import type { Machine } from './inventory.ts';

export function isSameListing(a: readonly Machine[], b: readonly Machine[]): boolean {
  return a.length === b.length && a.every((machine, index) => hasSameFields(machine, b[index]));
}

/** Several times as fast as `isDeepStrictEqual` on an object whose fields are nearly all plain values. */
function hasSameFields<T extends object>(a: T, b: T | undefined): boolean {
  if (!b) return false;
  for (const key in a) if (a[key] !== b[key] && !isDeepStrictEqual(a[key], b[key])) return false;
  for (const key in b) if (!(key in a)) return false;
  return true;
}
