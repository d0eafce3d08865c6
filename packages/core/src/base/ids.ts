import { randomInt } from 'node:crypto';

// No vowels, so that no word is spelled, and no 0, 1 or l to misread.
const alphabet = '23456789bcdfghjkmnpqrstvwxz';

/** An id short enough to type, for a plan and its operation. */
export function shortId(): string {
  return Array.from({ length: 6 }, () => alphabet.charAt(randomInt(alphabet.length))).join('');
}
