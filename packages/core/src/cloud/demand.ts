import type { Cluster } from '../model/cluster.ts';
import type { Machine } from '../model/inventory.ts';
import type { Pool } from '../model/template.ts';
import type { Volume } from '../model/volume.ts';

/** What a plan is about to ask of its cloud, for one cluster. An image's builder is a cluster of its own. */
export interface Demand {
  /** The record as the plan would leave it, with its resolution. */
  cluster: Cluster;
  /** Whether all that `prepare` makes is still to be made. */
  network: boolean;
  machines: MachineDemand[];
  /** Machines as they are now, which the plan removes, powers off, or resizes to a type that is in `machines`. */
  released: { action: 'remove' | 'off' | 'resize'; machine: Machine }[];
  /** New data volumes, and what existing ones grow by. */
  volumes: (Pick<Volume, 'type' | 'sizeGb'> & { isNew: boolean })[];
  /** The file systems that it makes or connects. Absent if there are none. */
  filesystems?: { isNew: boolean; type: string | null; sizeGb: number | null }[];
}

/** So many of a pool's machines, to launch, to power on, or to run in a new size. */
export interface MachineDemand {
  action: 'launch' | 'on' | 'resize';
  pool: Pool;
  /** A launch tries them in this order. Otherwise there is one. */
  types: string[];
  count: number;
  /** How many of them must start for the plan to succeed. */
  required: number;
}
