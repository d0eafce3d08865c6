import { isLeaving, type Machine } from '../../model/inventory.ts';
import type { Entry } from '../../model/journal.ts';
import { requireAccount } from '../clouds.ts';
import type { Run } from './run.ts';
import { unsettledEntries } from './settle.ts';

type GuardDeps = Pick<Run, 'cluster' | 'provider' | 'store' | 'clock' | 'history' | 'signal'>;

/**
 * Lists a cluster's machines, but does not believe that those it knows of have all gone at once until the listing has
 * stayed empty for as long as it can lag. Between operations, the record remembers whether there were any.
 */
export class EmptyListingGuard {
  readonly #deps: GuardDeps;
  /** The tokens of the calls to remove machines that are under way. */
  readonly #removals = new Set<string>();
  readonly #toDelete = new Set<string>();
  #last: readonly Machine[] | null = null;

  constructor(deps: GuardDeps) {
    this.#deps = deps;
  }

  beginWith(listing: readonly Machine[]): void {
    this.#last = listing;
  }

  /** Learns from the journal which machines the cloud has agreed to delete. */
  hear(entry: Entry): void {
    if (entry.type === 'intent' && entry.call.action === 'remove') this.#removals.add(entry.token);
    if (entry.type === 'outcome' && this.#removals.delete(entry.token))
      for (const id of entry.accepted) this.#toDelete.add(id);
  }

  async list(): Promise<Machine[]> {
    const { cluster, provider, store, clock, signal } = this.#deps;
    let machines = await provider.machines(cluster);
    if (machines.length === 0 && this.#expectsAny()) {
      for (const since = clock.now(); machines.length === 0 && clock.now() - since < provider.traits.lagMs;) {
        await clock.sleep(provider.traits.pollMs, signal);
        machines = await provider.machines(cluster);
      }
    }
    // Credentials that have come to point at another account would list nothing too.
    if (machines.length === 0 && (this.#last?.length ?? Number(this.#expectsAny())) > 0)
      requireAccount(cluster, await provider.identify());
    this.#last = machines;

    const populated = !machines.every(isLeaving);
    await store.clusters.update(cluster.name, (record) =>
      record && !record.stack && !signal.aborted && (record.populated ?? false) !== populated
        ? { ...record, populated }
        : null,
    );
    return machines;
  }

  #expectsAny(): boolean {
    const { cluster, history } = this.#deps;
    if (this.#last) return this.#last.some((machine) => !isLeaving(machine) && !this.#toDelete.has(machine.id));
    return cluster.populated === true || unsettledEntries(history).length > 0;
  }
}
