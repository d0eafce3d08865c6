import type { Details, Place } from '../details.ts';

/** A network, and the pools that found a place in it. */
export interface Site {
  network: Details['network'];
  places: (Place & { zone: string })[];
}
