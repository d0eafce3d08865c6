import { type ClusterSummary, type Estimate, formatHourly, isWhollyUnknown, sumOf } from '@muster/core';
import type { State } from '../state/state.ts';
import { styled, type StyledLine } from './theme.ts';

/** A rate that is cut short could pass for a whole one, so it is shown in full or not at all. */
function ifRoom(hourly: Estimate, room: number): StyledLine {
  const text = `  ${isWhollyUnknown(hourly) ? 'cost unknown' : formatHourly(hourly)}`;
  return text.length <= room ? [styled(text, 'faint')] : [];
}

export function rateInBrief({ rate }: ClusterSummary, room: number): StyledLine {
  return ifRoom(rate.hourly, room);
}

/** Simulated money is not added to real money. */
export function totalInBrief({ tree }: State, room: number): StyledLine {
  const clouds = tree.map(({ summary }) => summary);
  const real = clouds.filter(({ simulated }) => !simulated);
  const rates = (real.length > 0 ? real : clouds).flatMap(({ clusters, faults }) => [
    ...clusters.map(({ rate }) => rate.hourly),
    { known: [], unknown: faults.map(({ message }) => message) },
  ]);
  const total = sumOf(rates);
  return total.known.length === 0 || isWhollyUnknown(total) ? [] : ifRoom(total, room);
}
