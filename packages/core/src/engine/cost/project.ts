import type { Cluster, NodeRef } from '../../model/cluster.ts';
import { type Inventory, type Machine, machinesLeft, type NetworkStack } from '../../model/inventory.ts';
import type { Billable, PriceOf } from '../../model/money.ts';
import { placeOf } from '../../model/names.ts';
import { type Market, marketsOf } from '../../model/placement.ts';
import type { StepOf } from '../../model/plan.ts';
import type { Volume } from '../../model/volume.ts';
import type { Facts } from '../plan/facts.ts';
import { stopMethodOf } from '../plan/stopping.ts';
import { itemsOf } from './items.ts';

/** The changes to machines, networks and volumes whose cost can be worked out. */
export type BilledStep = StepOf<
  | 'prepare'
  | 'launch'
  | 'remove'
  | 'power'
  | 'resize'
  | 'retire'
  | 'volume'
  | 'equip'
  | 'connect'
  | 'discard'
  | 'tearDown'
>;

/** What a step does to the bill: the change that it makes, or words for what it adds that no listing shows. */
export type StepCost = { billed: BilledStep } | { unknown: string } | 'none';

/** One kind of machine that a launch may end with. */
type Purchase = { type: string; market: Market };

/** Which of the purchases that are open to a pool its new machines are taken to be. */
export type PurchaseChoice = (cluster: Cluster, pool: string, purchases: readonly Purchase[]) => Purchase | undefined;

const firstTried: PurchaseChoice = (_, __, [purchase]) => purchase;

/** A machine with no price could cost anything. */
export function costliestBy(priceOf: PriceOf): PurchaseChoice {
  return (cluster, pool, purchases) => {
    const prices = purchases.map((purchase) => {
      const [billable] = billablesOf(cluster, pool, purchase);
      return (billable && priceOf(billable)?.amount) ?? Infinity;
    });
    return purchases[prices.indexOf(Math.max(...prices))];
  };
}

/** What a new machine of a pool may be billed as, if it has one of these types. */
export function machineBillables(cluster: Cluster, pool: string, sizes: readonly { type: string }[]): Billable[] {
  const types = sizes.map(({ type }) => type);
  return purchasesOf(cluster, pool, types).flatMap((purchase) => billablesOf(cluster, pool, purchase));
}

export function purchasesOf({ template }: Cluster, pool: string, types: readonly string[]): Purchase[] {
  const markets = marketsOf(template.pools.find(({ name }) => name === pool) ?? { spot: false });
  return markets.flatMap((market) => types.map((type) => ({ type, market })));
}

function billablesOf(cluster: Cluster, pool: string, purchase: Purchase): Billable[] {
  const { inventory } = project(
    { cluster, inventory: { machines: [], networks: [] } },
    [oneMore(pool)],
    () => purchase,
  );
  return itemsOf(cluster, inventory).flatMap(({ good: billable }) => (billable.kind === 'machine' ? billable : []));
}

/** No node has the number 0, so its place is free. */
export function oneMore(pool: string): BilledStep {
  return { kind: 'launch', pool, numbers: [0], required: null };
}

/**
 * The facts once these steps have succeeded, as far as a bill goes. As in a runner, a step whose state is reached
 * already changes nothing, so this serves for an operation that is resumed too.
 */
export function project({ cluster, inventory }: Facts, steps: readonly BilledStep[], choose = firstTried): Facts {
  const projection = new Projection(cluster, inventory, choose);
  for (const step of steps) projection.take(step);
  return projection.facts();
}

type VolumeToCreate = NonNullable<StepOf<'volume'>['create']>;

class Projection {
  #cluster: Cluster;
  readonly #choose: PurchaseChoice;
  #networks: NetworkStack[];
  readonly #machines = new Map<string, Machine>();
  /** The id of the machine in each place. */
  readonly #places = new Map<string, string>();
  readonly #volumes: Map<string, Volume>;
  readonly #zones = new Map<string, string | null>();
  readonly #ownTypes: Map<string, string>;

  constructor(cluster: Cluster, { machines, networks, volumes = [] }: Inventory, choose: PurchaseChoice) {
    this.#choose = choose;
    this.#cluster = cluster;
    this.#networks = networks;
    this.#volumes = new Map(volumes.map((volume) => [volume.key, volume]));
    this.#ownTypes = new Map(cluster.wanted.flatMap((node) => (node.sized ? [[placeOf(node), node.sized.type]] : [])));
    for (const machine of machinesLeft(cluster, machines)) this.#put(machine);
  }

  facts(): Facts {
    const [machines, volumes] = [[...this.#machines.values()], [...this.#volumes.values()]];
    return { cluster: this.#cluster, inventory: { machines, networks: this.#networks, volumes } };
  }

  take(step: BilledStep): void {
    switch (step.kind) {
      case 'prepare':
        this.#networks = [{ id: '', clusterId: this.#cluster.id, state: 'ready', reason: null }];
        return;
      case 'launch':
        return this.#launch(step);
      case 'remove':
        return step.nodes.forEach((node) => this.#machines.delete(node.id ?? this.#at(node)?.id ?? ''));
      case 'power':
        return this.#power(step);
      case 'resize':
        return this.#resize(step);
      case 'retire':
        return this.#retire(step);
      case 'volume':
        return this.#alter(step);
      case 'equip':
        return step.volumes.forEach((volume) => this.#own(volume));
      case 'connect':
        return step.filesystems.forEach((filesystem) => this.#connect(filesystem));
      case 'discard':
        return step.volumes.forEach(({ key }) => this.#volumes.delete(key));
      case 'tearDown':
        this.#networks = [];
        return this.#machines.clear();
    }
  }

  #put(machine: Machine): void {
    this.#machines.set(machine.id, machine);
    this.#places.set(placeOf(machine), machine.id);
    this.#zones.set(machine.pool, machine.zone);
  }

  #at(node: NodeRef): Machine | undefined {
    return this.#machines.get(this.#places.get(placeOf(node)) ?? '');
  }

  #launch({ pool, numbers }: StepOf<'launch'>): void {
    const { id: clusterId, template, resolution } = this.#cluster;
    const types = resolution.pools.find(({ name }) => name === pool)?.types ?? [];
    const choose = (among: readonly string[]): Pick<Machine, 'type' | 'market'> =>
      this.#choose(this.#cluster, pool, purchasesOf(this.#cluster, pool, among)) ?? { type: 'unknown' };
    const usual = choose(types);
    const { zone: fixed, zones } = template.pools.find(({ name }) => name === pool) ?? {};
    // With no zone, a spot price is that of the dearest.
    const zone = zones ? null : (fixed ?? this.#zones.get(pool) ?? null);
    const blank = { reason: null, privateIp: null, publicIp: null, createdAt: 0, labelled: true };
    for (const number of numbers) {
      const standing = this.#at({ pool, number });
      if (standing && standing.state !== 'failed') {
        this.#put({ ...standing, state: 'running' });
        continue;
      }
      if (standing) this.#machines.delete(standing.id);
      const place = placeOf({ pool, number });
      const ownType = this.#ownTypes.get(place);
      const purchase = ownType === undefined ? usual : choose([ownType]);
      this.#put({ ...blank, ...purchase, id: `new ${place}`, clusterId, pool, number, state: 'running', zone });
    }
  }

  #power({ action, nodes, removes }: StepOf<'power'>): void {
    // A reboot starts no machine that is off.
    if (action === 'reboot') return;
    for (const node of nodes) {
      const machine = node.id === null ? this.#at(node) : this.#machines.get(node.id);
      if (!machine) continue;
      if (removes) this.#machines.delete(machine.id);
      else if (action !== 'off' || stopMethodOf(this.#cluster, machine) === 'stop')
        this.#put({ ...machine, state: action === 'off' ? 'stopped' : 'running', stillBilled: false });
    }
  }

  #resize({ size, nodes }: StepOf<'resize'>): void {
    for (const { id, to, running } of nodes) {
      const machine = this.#machines.get(id);
      if (machine) this.#put({ ...machine, type: to, ...(running && { state: 'running' }) });
    }
    const types = new Map(nodes.map((node) => [placeOf(node), node.to]));
    const wanted = this.#cluster.wanted.map((node) => {
      const type = types.get(placeOf(node));
      return type === undefined ? node : { ...node, sized: { size, type } };
    });
    this.#cluster = { ...this.#cluster, wanted };
  }

  #retire({ pools: retired }: StepOf<'retire'>): void {
    const { template } = this.#cluster;
    const pools = template.pools.filter(({ name }) => !retired.includes(name));
    this.#cluster = { ...this.#cluster, template: { ...template, pools } };
  }

  #alter(step: StepOf<'volume'>): void {
    const volume = this.#own(step);
    if (!volume) return;
    const { sizeGb = volume.sizeGb, type = volume.type, owner = this.#cluster } = step.change;
    this.#volumes.set(step.key, { ...volume, sizeGb, type, clusterId: owner.id });
  }

  /** One that grows with what it holds begins at the least that a listing shows. */
  #connect({ key, name, create }: StepOf<'connect'>['filesystems'][number]): void {
    const blank = { zone: null, scratch: false, description: '', tags: {}, fromBackup: null };
    const volume = this.#own({ key, name, create: create && { ...blank, ...create, sizeGb: create.sizeGb ?? 1 } });
    if (volume) this.#volumes.set(key, { ...volume, shared: { connected: true } });
  }

  /** Makes a volume, or takes it over. */
  #own({ key, name, create }: { key: string; name: string; create?: VolumeToCreate | undefined }): Volume | undefined {
    const { id: clusterId, name: clusterName } = this.#cluster;
    const blank = { id: key, reason: null, machineId: null, device: null, paths: [], readOnly: false, createdAt: 0 };
    const found = this.#volumes.get(key) ?? (create && { ...blank, ...create, key, name, state: 'available' as const });
    const volume = found && { ...found, clusterId, clusterName };
    if (volume) this.#volumes.set(key, volume);
    return volume;
  }
}
