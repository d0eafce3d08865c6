import type { Pool } from './template.ts';

/** How a machine is paid for. */
export type Market = 'reserved' | 'spot' | 'on-demand';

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
}
