import type { Cluster } from '../model/cluster.ts';
import type { Machine } from '../model/inventory.ts';

/** Each cluster's latest listing, so that an ownership check seldom costs a call. */
export class MachineCache {
  readonly #listed = new Map<string, ReadonlyMap<string, Machine>>();

  remember({ id }: Cluster, machines: readonly Machine[]): void {
    this.#listed.set(id, new Map(machines.map((machine) => [machine.id, machine])));
  }

  /** By id. Their states may be out of date. */
  of({ id }: Cluster): ReadonlyMap<string, Machine> {
    return this.#listed.get(id) ?? new Map();
  }
}
