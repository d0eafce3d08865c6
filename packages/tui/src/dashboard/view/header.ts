import { type CloudSummary, formatAge } from '@muster/core';
import type { State } from '../state/state.ts';
import { gap, spread, widthOf } from './canvas.ts';
import { piece, type Row, symbols } from './theme.ts';

/** Coarse, so that a dashboard at rest has nothing to redraw. */
export function dataAge({ asOf, faults }: CloudSummary, now: number): string {
  if (asOf === null) return faults.length > 0 ? 'no data' : 'asking';
  const seconds = (now - asOf) / 1000;
  if (seconds >= 60) return `${formatAge(now - asOf)} old`;
  return seconds < 30 ? '<30s' : `${Math.floor(seconds / 15) * 15}s old`;
}

export function health({ asOf, faults }: CloudSummary): Row {
  if (faults.length > 0) return [piece(symbols.failed, 'bad')];
  return [asOf === null ? piece(symbols.pending, 'busy') : piece(symbols.running, 'good')];
}

export function header({ tree, now, size, readonly }: State): Row {
  const clouds = tree.map(({ summary }) => summary);
  const simulated = clouds.length > 0 && clouds.every((cloud) => cloud.simulated);
  const right = [
    piece(readonly ? ' read-only ' : '', 'strong'),
    piece(simulated ? ' simulated ' : '', 'busy'),
    piece(` ${new Date(now).toTimeString().slice(0, 5)} `, 'faint'),
  ];
  const brand = [gap(1), { ...piece(' muster ', 'accent'), inverse: true }];
  const chips = (list: CloudSummary[], withAge: boolean): Row =>
    list.flatMap((cloud) => [
      gap(2),
      ...health(cloud),
      piece(` ${cloud.name}`, cloud.faults.length > 0 ? 'faint' : 'plain'),
      piece(withAge || cloud.faults.length > 0 ? ` ${dataAge(cloud, now)}` : '', 'faint'),
    ]);
  const room = size.columns - widthOf([...brand, ...right]);
  const full = chips(clouds, true);
  if (widthOf(full) <= room) return spread([...brand, ...full], right, size.columns);

  // Where they do not all fit, those that fail come first, and the rest are counted.
  const ranked = clouds.toSorted((a, b) => b.faults.length - a.faults.length);
  const first = (count: number): Row => [...chips(ranked.slice(0, count), false), ...counted(ranked.slice(count))];
  let count = 0;
  while (count < ranked.length && widthOf(first(count + 1)) <= room) count++;
  return spread([...brand, ...first(count)], right, size.columns);
}

/** Stands for the clouds that have no room, with the health of the worst. */
function counted(rest: CloudSummary[]): Row {
  const worst = rest.find(({ faults }) => faults.length > 0) ?? rest.find(({ asOf }) => asOf === null) ?? rest[0];
  return worst ? [gap(2), ...health(worst), piece(` +${rest.length}`, 'faint')] : [];
}

/** Ages are counted from the start of the minute, so that they all turn over with the clock. */
export function minuteOf(now: number): number {
  return now - (now % 60_000);
}
