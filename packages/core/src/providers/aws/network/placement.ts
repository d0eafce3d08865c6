import type { Pool } from '../../../model/template.ts';
import type { Details, PoolPlacement } from '../details.ts';

/** A network, and the pools that found a place in it. */
export interface NetworkPlacement {
  network: Details['network'];
  places: (PoolPlacement & { zone: string })[];
}

/** The config key that decides a pool's zone. */
export function zoneKeyOf({ reservation, zones }: Pool): string {
  if (reservation !== undefined) return 'reservation';
  return Array.isArray(zones) ? 'zones' : 'zone';
}
