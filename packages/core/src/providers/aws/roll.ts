import type { Cluster } from '../../model/cluster.ts';
import type { Machine } from '../../model/inventory.ts';
import { findMachines, listMachines } from './machines.ts';
import type { Session } from './session.ts';

/** Remembers a cluster's latest listing, so that checking whose a machine is seldom costs a call. */
export class Roll {
  readonly #session: Session;
  readonly #listed = new Map<string, Machine[]>();

  constructor(session: Session) {
    this.#session = session;
  }

  async list(cluster?: Cluster): Promise<Machine[]> {
    const machines = await listMachines(this.#session, cluster);
    if (cluster) this.remember(cluster, machines);
    return machines;
  }

  remember(cluster: Cluster, machines: readonly Machine[]): void {
    this.#listed.set(cluster.id, [...machines]);
  }

  /** The machines with these ids, whoever's they are. Their states may be out of date. */
  async find(cluster: Cluster, ids: string[]): Promise<Map<string, Machine>> {
    const known = new Map(this.#listed.get(cluster.id)?.map((machine) => [machine.id, machine]));
    const unlisted = ids.filter((id) => !known.has(id));
    for (const machine of await findMachines(this.#session, unlisted)) known.set(machine.id, machine);
    return known;
  }
}
