import type { Cluster } from '../../model/cluster.ts';
import type { Machine } from '../../model/inventory.ts';
import type { Entry } from '../../model/journal.ts';
import { isSameListing } from '../../model/same-listing.ts';
import { mayHaveFilesystems, type Volume } from '../../model/volume.ts';
import { formerClusters, recordKept } from '../cost/ledger/kept.ts';
import { recordUsage } from '../cost/ledger/ledger.ts';
import { Claims } from '../cost/ledger/owners.ts';
import type { PartialInventory } from '../cost/ledger/usage.ts';
import type { Run } from './run.ts';

type MeterDeps = Pick<Run, 'cluster' | 'store' | 'clock' | 'history'>;

/** Keeps the cluster's ledger up with what a run sees anyway. It calls no cloud, and never throws. */
export class Meter {
  #deps: MeterDeps;
  readonly #claims: Claims;
  #observed: PartialInventory = {};
  /** The clusters that had a volume which has since been deleted or given to another. */
  readonly #formerOwners = new Set<string>();

  constructor(deps: MeterDeps) {
    this.#deps = deps;
    this.#claims = new Claims(deps.history, deps.cluster.createdBy);
  }

  hear(entry: Entry): void {
    this.#claims.hear(entry);
  }

  see(observed: PartialInventory): Promise<void> {
    if (observed.volumes) this.#noteFormerOwners(observed.volumes);
    this.#observed = { ...this.#observed, ...observed };
    return this.write();
  }

  async write(): Promise<void> {
    const { cluster, store, clock } = this.#deps;
    await recordUsage(this.#deps, cluster, this.#observed, this.#claims);
    const { volumes } = this.#observed;
    if (!volumes || this.#formerOwners.size === 0) return;
    const ids = new Set(this.#formerOwners);
    this.#formerOwners.clear();
    const listing = { ...cluster, volumes, hasFilesystems: mayHaveFilesystems(cluster), listedAt: clock.now() };
    for (const former of await formerClusters(store))
      if (ids.has(former.id)) await recordKept(this.#deps, former, listing);
  }

  async listed(machines: Machine[]): Promise<Machine[]> {
    const last = this.#observed.machines;
    // Most polls find no change, and each stage ends with a `write` in any case.
    if (!last || !isSameListing(last, machines)) await this.see({ machines });
    return machines;
  }

  /** Nodes have been given tags of their own. It waits for a `write`. */
  seeTags({ wanted }: Cluster): void {
    this.#deps = { ...this.#deps, cluster: { ...this.#deps.cluster, wanted } };
  }

  /** The network has been made, or brought up to date. */
  seeNetwork(): Promise<void> {
    return this.see({ networks: [{ id: '', clusterId: this.#deps.cluster.id, state: 'ready', reason: null }] });
  }

  /** One volume as it is now or, with null, that it has gone. A stage may have thousands, so this waits for a `write`. */
  seeVolume(key: string, volume: Volume | null): void {
    const before = this.#observed.volumes?.find((other) => other.key === key);
    if (before && before.clusterId !== volume?.clusterId) this.#formerOwners.add(before.clusterId);
    const others = this.#observed.volumes?.filter((other) => other.key !== key);
    if (others) this.#observed.volumes = volume ? [...others, volume] : others;
  }

  #noteFormerOwners(now: readonly Volume[]): void {
    const owners = new Map(now.map(({ key, clusterId }) => [key, clusterId]));
    for (const { key, clusterId } of this.#observed.volumes ?? [])
      if (owners.get(key) !== clusterId) this.#formerOwners.add(clusterId);
  }
}
