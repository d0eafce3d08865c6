import { grouped } from '../../base/grouping.ts';
import type { Machine } from '../../model/inventory.ts';
import { formatNodes } from '../../model/names.ts';

const mostLines = 5;

/** For a time-out's message: a line for each state that machines were left in, with the cloud's own words on it. */
export function describeLastSeen(machines: Iterable<Machine>): string[] {
  const byState = grouped(machines, ({ state, reason }) => (reason ? `${state} (${reason})` : state));
  return [...byState].slice(0, mostLines).map(([state, alike]) => `Last seen as ${state}: ${formatNodes(alike)}.`);
}
