import { get } from '@azure/arm-compute/api/virtualMachines';
import type { Cluster } from '../../model/cluster.ts';
import { toFault } from '../../model/errors.ts';
import type { Machine } from '../../model/inventory.ts';
import type { Outcome } from '../contract.ts';
import { goals, outcomeIfGone, reject, type Action } from '../outcomes.ts';
import { changeVm } from './change.ts';
import { explain, unlessMissing } from './errors.ts';
import { isIdOf, isSame, keyOf, parseId } from './ids.ts';
import { listMachines } from './machines.ts';
import type { Session } from './session.ts';
import { isOwnedBy } from './tags.ts';

/** Remembers a cluster's latest listing, so that checking whose a machine is seldom costs a call. */
export class Roll {
  readonly #session: Session;
  readonly #listed = new Map<string, Set<string>>();

  constructor(session: Session) {
    this.#session = session;
  }

  async list(cluster?: Cluster): Promise<Machine[]> {
    const machines = await listMachines(this.#session, cluster);
    if (cluster) this.remember(cluster, machines);
    return machines;
  }

  remember(cluster: Cluster, machines: readonly Machine[]): void {
    this.#listed.set(cluster.id, new Set(machines.map(({ id }) => id)));
  }

  /** Powers or deletes those of the machines that are the cluster's own. */
  change(cluster: Cluster, ids: string[], action: Action): Promise<Outcome[]> {
    return Promise.all(
      ids.map(async (id) => (await this.#foregoneOutcome(cluster, id, action)) ?? changeVm(this.#session, action, id)),
    );
  }

  async #foregoneOutcome(cluster: Cluster, id: string, action: Action): Promise<Outcome | undefined> {
    if (this.#listed.get(cluster.id)?.has(keyOf(id))) return undefined;
    const { arm, settings } = this.#session;
    const stranger = reject('invalid', `${id} is not a node of ${cluster.name}, so it was left alone.`);
    const { subscription, group = '', names: [name = ''] = [] } = parseId(id) ?? {};
    if (!isIdOf('Microsoft.Compute/virtualMachines', id) || !isSame(subscription, settings.subscription))
      return stranger;
    try {
      const vm = await unlessMissing(get(arm, group, name));
      if (!vm) return outcomeIfGone(action, id);
      return isOwnedBy(cluster.id, vm) ? undefined : stranger;
    } catch (error) {
      return { status: 'rejected', fault: toFault(explain(error, goals[action], settings)) };
    }
  }
}
