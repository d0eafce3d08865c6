import { parseCidr } from '../../base/cidr.ts';
import type { Clock } from '../../base/clock.ts';
import { type CloudErrorKind, MusterError, toFault } from '../../base/errors.ts';
import type {
  Batch,
  NetworkWatch,
  Outcome,
  PowerAction,
  Provider,
  ProviderContext,
  Traits,
} from '../../cloud/contract.ts';
import type { Editing } from '../../cloud/editing.ts';
import type { Filesystems } from '../../cloud/filesystems.ts';
import type { Gateways } from '../../cloud/gateways.ts';
import type { Imaging } from '../../cloud/imaging.ts';
import { requireOwned } from '../../cloud/ownership.ts';
import { shapeOfPool } from '../../cloud/pool-shape.ts';
import type { Quota } from '../../cloud/quota.ts';
import type { Sizing } from '../../cloud/sizing.ts';
import type { Volumes } from '../../cloud/volumes.ts';
import { noNetworkToTag } from '../../cloud/writer-tags.ts';
import type { Zoning } from '../../cloud/zoning.ts';
import { type RecoveryMetadata, recoveryMetadataOf } from '../../model/recovery-metadata.ts';
import type { Cluster, Resolution } from '../../model/cluster.ts';
import type { Machine, NetworkStack } from '../../model/inventory.ts';
import { isSpot } from '../../model/spot.ts';
import type { Cloud, Template } from '../../model/template.ts';
import type { WriterTags } from '../../model/writer.ts';
import { readRoom } from './capacity.ts';
import { simulatedConsole } from './console.ts';
import type { Simulation } from './editing/capability.ts';
import { checkFilesystems } from './filesystems/check.ts';
import { openImaging, resolveImage } from './imaging/capability.ts';
import { admit, type CallResult, rejected } from './launch.ts';
import { churned, describeMachines, poolsOf, stateOf, subnetOf, transitionTo, typeOf } from './machines.ts';
import { describeNetwork, networkFault, playEvents } from './network.ts';
import { countRunning, fitQuota, readQuota, requireQuota } from './quota.ts';
import { type DemoSettings, settingsSchema } from './settings.ts';
import { shapeOf } from './sizing/types.ts';
import { type DemoCluster, type DemoMachine, DemoState } from './state.ts';
import { openZoning } from './zoning.ts';

const networkMs = 2000;
const goneListedMs = 600_000;

/** Once other machines can read its clusters' records, each folder is an account of its own, so that none shows another's nodes as missing. */
export async function openDemo(cloud: Cloud, given: ProviderContext): Promise<Provider> {
  const { state_folder: folder } = settingsSchema.parse(cloud.settings);
  const context = { ...given, home: folder ?? given.home };
  const needsId = given.isStoreShared === true || folder !== undefined;
  return new DemoProvider(cloud, context, await new DemoState(cloud.name, context).folderId(needsId));
}

export class DemoProvider implements Provider {
  readonly traits: Traits;
  readonly preflight?: Provider['preflight'];
  readonly #name: string;
  readonly #account: string;
  readonly #settings: DemoSettings;
  readonly #cloudState: DemoState;
  readonly #clock: Clock;

  constructor(cloud: Cloud, context: ProviderContext, folderId: string | null = null) {
    this.#name = cloud.name;
    this.#account = `simulated-${cloud.name}${folderId === null ? '' : `-${folderId}`}`;
    this.#settings = settingsSchema.parse(cloud.settings);
    this.#cloudState = new DemoState(cloud.name, context);
    this.#clock = context.clock;
    const pollMs = Math.max(20, 500 / this.#settings.speed);
    this.traits = {
      batchSize: 10_000,
      pollMs,
      lagMs: pollMs * 4,
      idempotentLaunch: true,
      ...(folderId !== null && { namelessAccounts: true }),
    };
    if (this.#settings.quota !== Infinity) this.preflight = async (demands) => fitQuota(await this.#quota(), demands);
  }

  async identify(): Promise<string> {
    this.#failIf('credentials', 'auth', 'refuses the credentials');
    return this.#account;
  }

  async now(): Promise<number> {
    await this.identify();
    return this.#clock.now();
  }

  async resolve(template: Template): Promise<{ resolution: Resolution; notes: string[] }> {
    await this.identify();
    checkFilesystems(template);
    const pools = await Promise.all(
      template.pools.map(async (pool) => ({
        name: pool.name,
        types: pool.sizes.map(typeOf),
        ...(await resolveImage(this.#cloudState, pool.image, this.#settings.image_release)),
        ...shapeOfPool(
          pool,
          pool.sizes.map((size) => shapeOf(typeOf(size))),
        ),
      })),
    );
    return { resolution: { pools, details: null }, notes: [] };
  }

  async machines(cluster?: Cluster): Promise<Machine[]> {
    const clusters = await this.#list(cluster);
    const now = this.#clock.now();
    const machines = clusters.flatMap(([id, stored]) => describeMachines(id, stored, now));
    return this.#settings.churn > 0 ? churned(machines, this.#settings.churn, now) : machines;
  }

  async networks(cluster?: Cluster): Promise<NetworkStack[]> {
    return (await this.#list(cluster)).flatMap(([id, { name, network, writerTags = {} }]) =>
      describeNetwork(id, network, this.#clock.now()).map((stack) => ({ ...stack, clusterName: name, writerTags })),
    );
  }

  async readRecoveryMetadata(clusterId: string): Promise<RecoveryMetadata | null> {
    const stored = (await this.#list(undefined)).find(([id]) => id === clusterId)?.[1];
    return (stored?.network.goal !== 'gone' && stored?.blueprint) || null;
  }

  async prepare(cluster: Cluster, watch: NetworkWatch, writerTags: WriterTags = {}): Promise<void> {
    const { id, template } = cluster;
    await this.identify();
    const { network } = template;
    const askedAt = this.#clock.now();
    const stored = await this.#cloudState.change(id, (before) => {
      if (before?.network.goal === 'ready') return before;
      return {
        name: cluster.name,
        blueprint: recoveryMetadataOf(cluster),
        network: this.#networkChange(this.#settings.fail === 'network' ? 'failed' : 'ready'),
        firstAddress: parseCidr(subnetOf(template))?.first ?? 0,
        pools: poolsOf(template),
        machines: before?.machines ?? [],
        writerTags: { ...writerTags, ...before?.writerTags },
      };
    });
    if (stored && stored.network.at > askedAt) await playEvents(network, stored.network, this.#clock, watch);
    if (stored?.network.goal === 'failed') throw new MusterError('quota', networkFault);
  }

  async setWriterTags(cluster: Cluster, tags: WriterTags): Promise<void> {
    await this.identify();
    await this.#cloudState.change(cluster.id, (stored) => {
      if (!stored) throw noNetworkToTag(cluster);
      return { ...stored, writerTags: { ...stored.writerTags, ...tags } };
    });
  }

  async tearDown({ id, template }: Cluster, watch: NetworkWatch): Promise<void> {
    await this.identify();
    this.#failIf('network-deletion', 'conflict', 'cannot delete the network');
    const stored = await this.#cloudState.change(id, async (before) => {
      const blocker =
        before?.machines.find((machine) => stateOf(machine, this.#clock.now()) !== 'gone') ??
        (await this.#cloudState.filesystems.getMany()).find(({ networkOf }) => networkOf === id);
      if (blocker) throw new MusterError('conflict', `The network cannot be deleted while ${blocker.id} is in it.`);
      return before && { ...before, network: this.#networkChange('gone') };
    });
    if (stored) await playEvents(template.network, stored.network, this.#clock, watch);
    await this.#cloudState.change(id, () => null);
  }

  launch(cluster: Cluster, batch: Batch): Promise<Outcome[]> {
    return this.#call(cluster, batch.numbers, async (stored, now) => {
      if (!stored?.machines.some(({ token }) => token === batch.token))
        requireQuota(await this.#quota(), batch.numbers.length);
      return admit(cluster, batch, stored, {
        cloud: this.#name,
        settings: this.#settings,
        now,
        room: await readRoom(this.#settings, this.#cloudState, now),
      });
    });
  }

  power(cluster: Cluster, ids: string[], action: PowerAction): Promise<Outcome[]> {
    const goal = action === 'off' ? 'stopped' : 'running';
    return this.#alter(cluster, ids, (machine, now) => {
      if (!machine || machine.goal === 'gone') return rejected('invalid', 'There is no such machine.');
      const state = stateOf(machine, now);
      if (action !== 'reboot' && machine.goal === goal) return machine;
      if (action === 'off' && isSpot(cluster, machine))
        return rejected('invalid', 'A spot node cannot be powered off.');
      const from = action === 'on' ? ['stopped', 'failed'] : action === 'off' ? ['running', 'failed'] : ['running'];
      if (!from.includes(state)) return rejected('conflict', `The machine is ${state}.`);
      return {
        ...machine,
        ...transitionTo(this.#settings, goal, machine.id, now),
        starts: machine.starts + Number(action === 'on'),
      };
    });
  }

  remove(cluster: Cluster, ids: string[]): Promise<Outcome[]> {
    return this.#alter(cluster, ids, (machine, now) =>
      !machine || machine.goal === 'gone'
        ? machine
        : { ...machine, ...transitionTo(this.#settings, 'gone', machine.id, now) },
    );
  }

  async consoleOutput(cluster: Cluster, id: string): Promise<string> {
    const now = this.#clock.now();
    const machines = (await this.#list(cluster)).flatMap(([, stored]) => stored.machines);
    const found = machines.find((machine) => machine.id === id && stateOf(machine, now) !== 'gone');
    return simulatedConsole(
      requireOwned(cluster, id, found, () => cluster.id),
      now,
    );
  }

  async editing(): Promise<Editing> {
    return (await import('./editing/capability.ts')).openEditing(this.#simulation());
  }

  async sizing(): Promise<Sizing> {
    return (await import('./sizing/capability.ts')).openSizing(() => this.#quota());
  }

  async volumes(): Promise<Volumes> {
    return (await import('./volumes/capability.ts')).openVolumes(this.#simulation());
  }

  async filesystems(): Promise<Filesystems> {
    return (await import('./filesystems/capability.ts')).openFilesystems(this.#simulation());
  }

  async imaging(): Promise<Imaging> {
    return openImaging(this.#simulation(), this.#settings);
  }

  async gateways(): Promise<Gateways> {
    return (await import('./gateways/capability.ts')).openGateways(this.#simulation(), this.#settings.fail);
  }

  async zoning(): Promise<Zoning> {
    return openZoning(this.#simulation());
  }

  #simulation(): Simulation {
    return {
      provider: this,
      cloudState: this.#cloudState,
      clock: this.#clock,
      room: () => readRoom(this.#settings, this.#cloudState, this.#clock.now()),
    };
  }

  /** `edit` gives a machine as it is to be, or the outcome that refuses. */
  #alter(
    cluster: Cluster,
    ids: string[],
    edit: (machine: DemoMachine | undefined, now: number) => DemoMachine | Outcome | undefined,
  ): Promise<Outcome[]> {
    return this.#call(cluster, ids, async (stored, now) => {
      const machines = new Map(stored?.machines.map((machine) => [machine.id, machine]));
      const outcomes = ids.map((id): Outcome => {
        const result = edit(machines.get(id), now);
        if (result && 'status' in result) return result;
        if (result) machines.set(id, result);
        return { status: 'accepted', id };
      });
      const after = [...machines.values()];
      requireQuota(await this.#quota(), countRunning(after) - countRunning(stored?.machines ?? []));
      return { machines: after, outcomes };
    });
  }

  async #call(
    cluster: Cluster,
    subjects: unknown[],
    apply: (stored: DemoCluster | null, now: number) => CallResult | Promise<CallResult>,
  ): Promise<Outcome[]> {
    let outcomes: Outcome[] = [];
    try {
      await this.identify();
      await this.#cloudState.change(cluster.id, async (stored) => {
        const now = this.#clock.now();
        const result = await apply(stored, now);
        outcomes = result.outcomes;
        return (
          stored && {
            ...stored,
            machines: result.machines.filter(({ goal, at }) => goal !== 'gone' || now < at + goneListedMs),
          }
        );
      });
    } catch (error) {
      return subjects.map(() => ({ status: 'rejected', fault: toFault(error) }));
    }
    const lost: Outcome = {
      status: 'unknown',
      fault: { kind: 'unavailable', message: 'The reply was lost (a simulated fault).' },
    };
    return this.#settings.lose_replies ? subjects.map(() => lost) : outcomes;
  }

  async #list(cluster: Cluster | undefined): Promise<[string, DemoCluster][]> {
    await this.identify();
    this.#failIf('listing', 'unavailable', 'does not answer');
    return this.#cloudState.clusters(cluster?.id);
  }

  #quota(): Promise<Quota> {
    return readQuota(this.#name, this.#settings, this.#cloudState);
  }

  #networkChange(goal: DemoCluster['network']['goal']): DemoCluster['network'] {
    const since = this.#clock.now();
    return { goal, since, at: since + Math.ceil(networkMs / this.#settings.speed) };
  }

  #failIf(fault: string, kind: CloudErrorKind, what: string): void {
    if (this.#settings.fail !== fault) return;
    throw new MusterError(kind, `${this.#name} ${what} (a simulated fault). Remove \`fail: ${fault}\` from the cloud.`);
  }
}
