import type { Details, PoolPlacement } from '../details.ts';

/** A network, and the pools that found a place in it. */
export interface NetworkPlacement {
  network: Details['network'];
  places: (PoolPlacement & { zone: string })[];
}
