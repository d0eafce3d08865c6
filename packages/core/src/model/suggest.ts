import { distance } from 'fastest-levenshtein';

/** The candidate that `typed` is most likely a slip for, if any is close. */
export function nearest(typed: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const candidate of candidates) {
    const [a, b] = [typed.toLowerCase(), candidate.toLowerCase()];
    const edits = a.length > 2 && a !== b && b.startsWith(a) ? 1 : distance(a, b);
    if (edits < least && edits < Math.max(a.length, b.length)) [best, least] = [candidate, edits];
  }
  return best;
}

/** A sentence that offers the nearest candidate, or else lists the first few. */
export function suggest(typed: string, candidates: readonly string[]): string {
  const best = nearest(typed, candidates);
  if (best !== undefined) return `Did you mean ${best}?`;
  if (candidates.length === 0) return 'There are none.';
  return `Choose from: ${candidates.slice(0, 20).join(', ')}${candidates.length > 20 ? ', ...' : '.'}`;
}
