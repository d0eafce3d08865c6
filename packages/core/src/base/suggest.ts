import { distance } from 'fastest-levenshtein';

/** The candidate that `typed` is most likely a typo of, if any is close. */
export function nearest(typed: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.max(1, Math.floor((typed.length + 1) / 3)) + 1;
  const letters = (word: string): string => word.split('').toSorted().join('');
  for (const candidate of candidates) {
    const [a, b] = [typed.toLowerCase(), candidate.toLowerCase()];
    let edits = distance(a, b);
    // Two letters that are swapped are one typo, and a word that is cut short is less than one.
    if (edits === 2 && letters(a) === letters(b)) edits = 1;
    if (edits > 0 && a.length > 1 && b.startsWith(a)) edits = 0.5;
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
