import { isTransient, MusterError, toFault } from '../../../base/errors.ts';
import { unlessAborted } from '../../../base/promises.ts';
import { retry } from '../../../base/retry.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Volumes } from '../../../cloud/volumes.ts';
import { volumesOf } from '../../../engine/clouds.ts';
import { backOff } from '../../../engine/runner/machine-poller.ts';
import { updateRecord, journalled, type Run } from '../../../engine/runner/run.ts';
import { watchOf } from '../../../engine/runner/tasks.ts';
import { recordedNames } from '../../../engine/watch/unadopted.ts';
import type { NodeRef } from '../../../model/cluster.ts';
import type { Call } from '../../../model/journal.ts';
import type { StepOf } from '../../../model/plan.ts';
import { type Backup, isOwnVolume, mayHaveFilesystems, remaining, type Volume } from '../../../model/volume.ts';

type Verb = Extract<Call, { action: 'volume' }>['verb'];
type Named = Pick<Volume, 'key' | 'name'>;

const mostTries = 4;

export function nameTaken({ name }: Named): MusterError {
  return new MusterError('conflict', `Another volume named ${name} has been made since this was planned.`);
}

/** A run's calls on volumes: each change is journalled, and what may pass is tried again. */
export class VolumeClient {
  readonly #run: Run;
  readonly volumes: Volumes;
  /** The changes that it has asked for, in order. */
  readonly begun: { verb: Verb; send: (watch: NetworkWatch) => Promise<unknown>; ended: boolean }[] = [];

  private constructor(run: Run, volumes: Volumes) {
    this.#run = run;
    this.volumes = volumes;
  }

  static async open(run: Run): Promise<VolumeClient> {
    return new VolumeClient(run, await volumesOf(run.provider, run.cluster.cloud, mayHaveFilesystems(run.cluster)));
  }

  async list(): Promise<Map<string, Volume>> {
    const all = await this.patiently(() => unlessAborted(this.volumes.list(), this.#run.signal));
    await this.#run.meter.see({ volumes: all });
    return new Map(all.map((volume) => [volume.key, volume]));
  }

  async find({ key, name }: Named): Promise<Volume> {
    const volume = (await this.list()).get(key);
    if (volume) return volume;
    throw new MusterError('conflict', `The cloud no longer lists the volume ${name}. See \`muster volume ls\`.`);
  }

  /** Another of the cluster's volumes that has this name. */
  async sameNameAs({ key, name }: Named, among?: Map<string, Volume>): Promise<Volume | undefined> {
    return [...(among ?? (await this.list())).values()].find(
      (other) => other.name === name && other.key !== key && isOwnVolume(other, this.#run.cluster),
    );
  }

  /** A kept volume is under no cluster's lock, so another may have taken it over since the plan was made. */
  async requireUntaken({ name, clusterId }: Volume): Promise<void> {
    const owner =
      clusterId === this.#run.cluster.id ? undefined : recordedNames(await this.#run.store.snapshot()).get(clusterId);
    if (owner !== undefined)
      throw new MusterError(
        'conflict',
        `${owner} has taken ${name} over since this was planned, so it was left alone.`,
      );
  }

  /** Makes a kept volume the cluster's own, and returns it as it is then. */
  async takeOver(volume: Volume): Promise<Volume> {
    const { id, name } = this.#run.cluster;
    if (volume.clusterId === id) return volume;
    // It was kept as data, whatever its tag says.
    const change = remaining(volume, { owner: { id, name }, scratch: false });
    await this.call('change', volume, (watch) => this.volumes.change(volume, change, watch));
    return this.find(volume);
  }

  /** Of one that a plan found by its name alone. */
  async requireReusable(volume: Volume): Promise<void> {
    await this.requireUntaken(volume);
    if (volume.clusterId !== this.#run.cluster.id && !(await this.#run.store.hasHeld(volume.clusterId)))
      throw new MusterError('conflict', "It belongs to another store's cluster, and was left alone.");
  }

  async backup(key: string): Promise<Backup | undefined> {
    return (await this.patiently(() => this.volumes.backups())).find((backup) => backup.key === key);
  }

  async requireBackup(key: string): Promise<Backup> {
    const backup = await this.backup(key);
    if (backup) return backup;
    throw new MusterError('conflict', 'The backup has been deleted since. See `muster volume backups`.');
  }

  async create(
    { key, name }: Named,
    { fromBackup, ...spec }: NonNullable<StepOf<'volume'>['create']>,
  ): Promise<Volume> {
    const edit = { ...spec, key, name, fromBackup: fromBackup === null ? null : await this.requireBackup(fromBackup) };
    const volume = await this.call('create', edit, (watch) => this.volumes.create(this.#run.cluster, edit, watch));
    this.#run.meter.seeVolume(key, volume);
    return volume;
  }

  async attach(volume: Volume, machineId: string, device: string | null, named: Named): Promise<void> {
    await this.call('attach', named, (watch) => this.volumes.attach(volume, machineId, device, watch));
    this.#run.meter.seeVolume(volume.key, { ...volume, machineId });
  }

  call<T>(verb: Verb, { key, name }: Named, send: (watch: NetworkWatch) => Promise<T>): Promise<T> {
    const attempt = { verb, send, ended: false };
    return this.patiently(async () => {
      let result: Promise<T> | undefined;
      await journalled(this.#run, { action: 'volume', verb, key, name }, async () => {
        if (!this.begun.includes(attempt)) this.begun.push(attempt);
        await (result = send(watchOf(this.#run)));
        attempt.ended = true;
        return [{ status: 'accepted', id: key }];
      });
      return result ?? Promise.reject(new Error('The call was never made.'));
    });
  }

  /** Whether an earlier run of this operation saw such a call through. */
  hasDone(verb: Verb, key: string): boolean {
    const { history } = this.#run;
    const tokens = history.flatMap((entry) =>
      entry.type === 'intent' && entry.call.action === 'volume' && entry.call.verb === verb && entry.call.key === key
        ? [entry.token]
        : [],
    );
    return history.some((entry) => entry.type === 'outcome' && tokens.includes(entry.token));
  }

  /** Notes where a volume belongs while it is not there or, with null, that it is where it should be. */
  async noteAway(keys: readonly string[], home: { node: NodeRef; device: string | null } | null): Promise<void> {
    const isMeant = ({ key }: { key: string }): boolean => keys.includes(key);
    if (!home && !this.#run.cluster.away?.some(isMeant)) return;
    const added = home ? keys.map((key) => ({ key, node: home.node, device: home.device })) : [];
    await updateRecord(this.#run, ({ away = [], ...record }) => ({
      ...record,
      away: [...away.filter((one) => !isMeant(one)), ...added],
    }));
  }

  /** Tries again what may pass. */
  async patiently<T>(work: () => Promise<T>): Promise<T> {
    const { clock, signal, provider } = this.#run;
    const pauseMs = (round: number): number => backOff(provider.traits.pollMs, round + 1);
    return retry({ clock, signal, pauseMs, attempts: mostTries }, work, (error) => isTransient(toFault(error))).catch(
      (error: unknown) => {
        signal.throwIfAborted();
        throw error;
      },
    );
  }
}
