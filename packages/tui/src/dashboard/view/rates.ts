import { type ClusterSummary, type Estimate, formatHourly, isWhollyUnknown, sumOf } from '@muster/core';
import type { ShownNode } from '../backend/protocol.ts';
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

function describePrice(hourly: Estimate): string {
  return isWhollyUnknown(hourly) ? 'unknown' : formatHourly(hourly);
}

/** Its machines, with their disks, volumes and addresses. Null if its cloud's listing is not at hand. */
export function priceOfPool({ rate }: ClusterSummary, pool: string): string | null {
  const totals = rate.items
    ?.filter((item) => item.pool === pool)
    .map(({ each, count }) => ({ ...each, known: each.known.map((sum) => ({ ...sum, amount: sum.amount * count })) }));
  return totals ? describePrice(sumOf(totals)) : null;
}

/** Only a machine that runs is sure to be among the items. Two kinds that it could be of leave its price open. */
export function priceOfMachine({ rate }: ClusterSummary, node: ShownNode): string | null {
  const [item, other] = (node.state === 'running' ? (rate.items ?? []) : []).filter(
    ({ pool, good }) =>
      pool === node.pool &&
      good.kind === 'machine' &&
      good.type === node.type &&
      good.spot === (node.market === 'spot') &&
      (good.zone ?? node.zone) === node.zone,
  );
  if (!item || other) return null;
  const price = describePrice(item.each);
  return price === 'unknown' ? price : `${price} for the machine`;
}

function keptIn({ keptRates }: State, cloud: string): Estimate[] {
  return keptRates.flatMap((rate) => (rate.cloud === cloud ? rate.hourly : []));
}

/** Null if destroyed clusters have left none in that cloud. */
export function priceOfKeptVolumes(state: State, cloud: string): string | null {
  const rates = keptIn(state, cloud);
  return rates.length > 0 ? describePrice(sumOf(rates)) : null;
}

/** Simulated money is not added to real money. */
export function totalInBrief(state: State, room: number): StyledLine {
  const clouds = state.tree.map(({ summary }) => summary);
  const real = clouds.filter(({ simulated }) => !simulated);
  const rates = (real.length > 0 ? real : clouds).flatMap(({ name, clusters, faults }) => [
    ...keptIn(state, name),
    ...clusters.map(({ rate }) => rate.hourly),
    { known: [], unknown: faults.map(({ message }) => message) },
  ]);
  const total = sumOf(rates);
  return total.known.length === 0 || isWhollyUnknown(total) ? [] : ifRoom(total, room);
}
