import * as z from 'zod';
import type { Pool } from './template.ts';

export const marketSchema = z.enum(['reserved', 'spot', 'on-demand']);

/** How a machine is paid for. */
export type Market = z.infer<typeof marketSchema>;

type MarketKeys = Pick<Pool, 'spot' | 'spotFallback' | 'reservation'>;

/** Those that a pool's nodes may come from, in the order in which they are tried. Never empty. */
export function marketsOf({ spot, spotFallback, reservation }: MarketKeys): Market[] {
  return [
    ...(reservation === undefined ? [] : (['reserved'] as const)),
    ...(spot ? (['spot'] as const) : []),
    ...(spotFallback || (!spot && reservation === undefined) ? (['on-demand'] as const) : []),
  ];
}

/** A zone in which a pool's nodes could be started. */
export interface ZoneOffer {
  name: string;
  /** Those of the pool's types that it offers. Never empty. */
  types: string[];
  /** Those of the pool's markets that it has, if not all: a reservation is in one zone. */
  markets?: Market[] | undefined;
}

/** Whether a pool's nodes may be in several zones at once. */
export function spreads({ zones, fabric }: Pick<Pool, 'zones' | 'fabric'>): boolean {
  return zones !== undefined && !fabric;
}

/** Undefined if the pool may be in any zone, or in none. */
export function namedZones({ zone, zones }: Pool): string[] | undefined {
  if (zone !== null) return [zone];
  return Array.isArray(zones) ? zones : undefined;
}

/** Whether a pool has a list of zones, and this one is not in it. */
export function isOutsideZones({ zones }: Pick<Pool, 'zones'>, zone: string | null): boolean {
  return Array.isArray(zones) && zone !== null && !zones.includes(zone);
}

/** As a config has it. */
export function spellSpot({ spot, spotFallback }: MarketKeys): string {
  return spotFallback ? 'prefer' : String(spot);
}
