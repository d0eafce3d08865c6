import type { TagEdits } from './cluster.ts';

export function withTagEdits(tags: Record<string, string>, edits: TagEdits): Record<string, string> {
  return Object.fromEntries(
    Object.entries({ ...tags, ...edits }).flatMap(([key, value]) => (value === null ? [] : [[key, value]])),
  );
}
