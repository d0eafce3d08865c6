import type { Details, Place } from './details.ts';

/** What `resolve` gathers on its way, so that every fault is reported at once. */
export interface Findings {
  /** Each starts with the config key that it is about. */
  faults: string[];
  notes: string[];
}

/** A network, and the pools that found a place in it. */
export interface Site {
  network: Details['network'];
  places: (Place & { zone: string })[];
}
