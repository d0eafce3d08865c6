import type { Clock } from '../../../packages/core/src/base/clock.ts';
import type { Cloud } from '../../../packages/core/src/model/template.ts';
import type { Backup } from '../../../packages/core/src/model/volume.ts';
import type { Provider } from '../../../packages/core/src/cloud/contract.ts';
import { DemoProvider } from '../../../packages/core/src/providers/demo/provider.ts';
import type {
  DemoCluster,
  DemoFilesystem,
  DemoMachine,
  DemoVolume,
} from '../../../packages/core/src/providers/demo/state.ts';
import { type Deed, nameOf } from './deeds.ts';
import type { Dice } from './dice.ts';
import { MemoryStacks } from './memory-stacks.ts';
import { gbHourly, type Layout, machinePrices } from './scenario.ts';
import { TrueScheduler } from './true-scheduler.ts';

const rootDiskGb = 20;
const outside = 'outside';

/** All that exists, and a log of what was done to it. It goes by the writes themselves, and by no plan or journal. */
export class TrueCloud {
  readonly holdings = new Map<string, DemoCluster>();
  readonly volumes = new Map<string, DemoVolume>();
  readonly filesystems = new Map<string, DemoFilesystem>();
  readonly backups = new Map<string, Backup>();
  readonly stacks: MemoryStacks;
  readonly scheduler: TrueScheduler;
  readonly deeds: Deed[] = [];
  /** The share of new machines whose first boot fails. */
  bootFailures = 0;
  /** The demo cloud's settings for what is full. */
  scarcity: Cloud['settings'] = {};
  readonly clock: Clock;
  readonly layout: Layout;
  readonly #dice: Dice;
  readonly #formerTypes = new Set<string>();
  readonly #ran = new Set<string>();
  readonly #formerZones = new Map<string, string[]>();

  constructor(clock: Clock, dice: Dice, layout: Layout) {
    this.clock = clock;
    this.layout = layout;
    this.#dice = dice;
    this.stacks = new MemoryStacks(this);
    this.scheduler = new TrueScheduler(this);
  }

  note(operation: string | null, clusterId: string, deed: object): void {
    if (operation !== outside) this.deeds.push({ operation, clusterId, at: this.clock.now(), ...deed } as Deed);
  }

  /** The demo cloud, with stacks, as one operation calls it. */
  providerFor(operation: string | null): Provider {
    const caller = { cloud: this, operation, home: '', clock: this.clock };
    const demo = new DemoProvider({ name: 'sim', provider: 'demo', settings: this.scarcity }, caller);
    const openVolumes = demo.volumes.bind(demo);
    // The demo cloud's volumes hold no data, so a copy shows in no write.
    const copy = (clusterId: string, backup: Backup | null) => {
      if (!backup || backup.clusterId === clusterId) return;
      const { name, clusterId: ownerId, clusterName: ownerName } = backup;
      this.note(operation, clusterId, { kind: 'data taken', from: 'backup', name, ownerId, ownerName });
    };
    return Object.assign(demo, {
      stacks: async () => this.stacks.calledBy(operation),
      volumes: async () => {
        const volumes = await openVolumes();
        return {
          ...volumes,
          create: (cluster, wish, watch) => (copy(cluster.id, wish.fromBackup), volumes.create(cluster, wish, watch)),
          restore: (volume, backup, ...rest) => (
            copy(volume.clusterId, backup),
            volumes.restore(volume, backup, ...rest)
          ),
        };
      },
    });
  }

  /** Those that are neither gone nor going. */
  machinesOf(clusterId: string): DemoMachine[] {
    return this.holdings.get(clusterId)?.machines.filter(({ goal }) => goal !== 'gone') ?? [];
  }

  isRunning({ goal, at }: DemoMachine): boolean {
    return goal === 'running' && at <= this.clock.now();
  }

  /** What the cluster is charged for an hour, but for the machines and volumes in `except`. */
  rateOf(clusterId: string, except: ReadonlySet<string | null> = new Set()): number {
    let rate = this.stacks.rateOf(clusterId);
    for (const { id, goal, type } of this.machinesOf(clusterId))
      if (!except.has(id)) rate += rootDiskGb * gbHourly + (goal === 'stopped' ? 0 : machinePrices[type]);
    for (const volume of [...this.volumes.values(), ...this.filesystems.values()])
      if (volume.clusterId === clusterId && !except.has(volume.key)) rate += volume.sizeGb * gbHourly;
    return rate;
  }

  /** As if somebody else, or the cloud itself, had done it. */
  changeOutside(clusterId: string, id: string, goal: DemoMachine['goal']): void {
    const holding = this.holdings.get(clusterId)!;
    const at = this.clock.now() + (goal === 'failed' ? 0 : 1000);
    const machines = holding.machines.map((machine) => (machine.id === id ? { ...machine, goal, at } : machine));
    this.writeHolding(outside, clusterId, { ...holding, machines });
  }

  writeHolding(operation: string | null, clusterId: string, written: DemoCluster | null): DemoCluster | null {
    const before = this.holdings.get(clusterId);
    if (!written) {
      this.holdings.delete(clusterId);
      return null;
    }
    if (!before) {
      const namesakes = [...this.holdings].flatMap(([id, { name, network }]) =>
        name === written.name && network.goal !== 'gone' ? id : [],
      );
      this.note(operation, clusterId, { kind: 'cluster founded', namesakes });
    }
    this.scheduler.advance(clusterId);
    const earlier = new Map(before?.machines.map((machine) => [machine.id, machine]));
    const machines = written.machines.map((machine): DemoMachine => {
      const was = earlier.get(machine.id);
      if (was !== machine) this.#compare(operation, clusterId, was, machine);
      return !was && !machine.dropped && this.#dice.chance(this.bootFailures)
        ? { ...machine, goal: 'failed' }
        : machine;
    });
    this.holdings.set(clusterId, { ...written, machines });
    return this.holdings.get(clusterId)!;
  }

  #compare(operation: string | null, clusterId: string, was: DemoMachine | undefined, is: DemoMachine): void {
    const { id, pool, type } = is;
    const node = nameOf(is);
    const note = (deed: object) => this.note(operation, clusterId, { node, pool, ...deed });
    if (!was) {
      const { zone, market } = is;
      const beside = this.machinesOf(clusterId).flatMap((other) => (other.pool === pool ? other.zone : []));
      const formerly = this.#formerZones.get(`${clusterId} ${node}`) ?? [];
      if (!is.dropped) this.#formerZones.set(`${clusterId} ${node}`, [...formerly, zone!]);
      note({ kind: 'machine placed', zone, market, dropped: is.dropped !== undefined, beside, formerly });
      return note({ kind: 'machine started', how: 'launch', type });
    }
    if (was.type !== type) {
      // To put a machine back as it was, after a resize that failed, starts nothing.
      if (!this.#formerTypes.has(`${operation} ${id} ${type}`)) note({ kind: 'machine started', how: 'resize', type });
      this.#formerTypes.add(`${operation} ${id} ${was.type}`);
    }
    if (was.goal === is.goal && was.at === is.at) return;
    if (this.isRunning(was)) {
      this.#ran.add(id);
      this.scheduler.lose(operation, clusterId, was);
    }
    if (is.goal === 'gone') {
      const hasRun = this.#ran.has(id);
      note({
        kind: 'disk erased',
        id,
        hasRun,
        market: is.market,
        failed: was.goal === 'failed',
        shared: hasRun ? this.#sharedOn(is) : [],
      });
    } else if (is.goal === 'running' && was.goal !== 'running')
      note({ kind: 'machine started', how: 'power on', type });
    else note({ kind: 'machine stopped' });
  }

  #sharedOn(machine: DemoMachine): string[] {
    const { scheduler, homePool } = this.layout;
    const hasHomeVolume = [...this.volumes.values()].some(
      ({ name, berth }) => berth?.machineId === machine.id && name === `${nameOf(machine)}-home`,
    );
    return [
      ...(machine.pool === homePool && !hasHomeVolume ? ['/home'] : []),
      ...(machine.pool === 'login' && scheduler ? ["Slurm's state"] : []),
    ];
  }

  writeVolume(operation: string | null, key: string, is: DemoVolume | null): void {
    const was = this.volumes.get(key);
    if (is) this.volumes.set(key, is);
    else this.volumes.delete(key);
    // A restore gives it another id.
    if (was && was.id !== is?.id) this.note(operation, was.clusterId, { kind: 'volume erased', volume: was });
    if (!is) return;
    const { name, sizeGb, berth } = is;
    if (sizeGb > (was?.sizeGb ?? 0)) this.note(operation, is.clusterId, { kind: 'volume allocated', name, sizeGb });
    const isMoved = berth && berth.machineId !== was?.berth?.machineId;
    const holder = [...this.holdings.values()]
      .flatMap(({ machines }) => machines)
      .find(({ id }) => id === berth?.machineId);
    if (isMoved && holder?.zone !== is.zone) this.note(operation, is.clusterId, { kind: 'volume out of reach', name });
    const [reader = is.clusterId] = [...this.holdings].flatMap(([id, { machines }]) =>
      isMoved && machines.some((machine) => machine.id === berth.machineId) ? id : [],
    );
    if (!was || reader === was.clusterId) return;
    const owner = { ownerId: was.clusterId, ownerName: was.clusterName };
    this.note(operation, reader, { kind: 'data taken', from: 'volume', name: was.name, ...owner });
  }

  writeFilesystem(operation: string | null, key: string, is: DemoFilesystem | null): void {
    const was = this.filesystems.get(key);
    if (is) this.filesystems.set(key, is);
    else this.filesystems.delete(key);
    if (!is) return was && this.note(operation, was.clusterId, { kind: 'volume erased', volume: was, isShared: true });
    const note = (deed: object) => this.note(operation, is.clusterId, { name: is.name, isShared: true, ...deed });
    if (is.sizeGb > (was?.sizeGb ?? 0)) note({ kind: 'volume allocated', sizeGb: is.sizeGb });
    if (was?.networkOf && !is.networkOf) note({ kind: 'file system disconnected' });
    if (was && was.clusterId !== is.clusterId)
      note({ kind: 'data taken', from: 'volume', ownerId: was.clusterId, ownerName: was.clusterName });
  }

  writeBackup(operation: string | null, key: string, is: Backup | null): void {
    const was = this.backups.get(key);
    if (is) this.backups.set(key, is);
    else this.backups.delete(key);
    if (was && !is) this.note(operation, was.clusterId, { kind: 'backup erased', key, name: was.name });
  }
}
