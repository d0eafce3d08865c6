import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../base/errors.ts';
import type { Adoption } from '../cloud/adoption.ts';
import type { Provider, ProviderContext } from '../cloud/contract.ts';
import type { Editing } from '../cloud/editing.ts';
import type { Filesystems } from '../cloud/filesystems.ts';
import type { Gateways } from '../cloud/gateways.ts';
import type { Imaging } from '../cloud/imaging.ts';
import { asCluster, listStacks } from '../cloud/stack-listing.ts';
import type { Stacks } from '../cloud/stacks.ts';
import type { Volumes } from '../cloud/volumes.ts';
import { withFilesystems } from '../cloud/with-filesystems.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Config } from '../model/config.ts';
import type { Inventory, Machine } from '../model/inventory.ts';
import type { CloudSecret } from '../model/secrets.ts';
import type { Cloud } from '../model/template.ts';
import { mayHaveFilesystems, mayHaveVolumes } from '../model/volume.ts';
import { definitionOf } from '../providers/registry.ts';

export type CloudGuard = (cloud: Cloud) => MusterError | null;

/** Opens each cloud's provider once, when it is first used. */
export class Clouds {
  readonly #context: ProviderContext;
  readonly #secretOf: (cloud: Cloud) => CloudSecret | undefined;
  /** Why a cloud may not be opened, if it may not. */
  readonly refusalOf: CloudGuard;
  readonly #opened = new Map<string, Promise<Provider>>();
  readonly #latest = new Map<string, Promise<Provider>>();

  /** `guard` is for a shared store. */
  constructor(
    context: ProviderContext,
    secretOf: (cloud: Cloud) => CloudSecret | undefined = () => undefined,
    guard?: CloudGuard,
  ) {
    this.refusalOf = guard ?? (() => null);
    this.#context = guard ? { ...context, isStoreShared: true } : context;
    this.#secretOf = secretOf;
  }

  open(cloud: Cloud): Promise<Provider> {
    const refusal = this.refusalOf(cloud);
    if (refusal) return Promise.reject(refusal);
    const secret = this.#secretOf(cloud);
    const key = JSON.stringify([withoutPrices(cloud), secret]);
    const provider = this.#opened.get(key) ?? definitionOf(cloud.provider).open(cloud, { ...this.#context, secret });
    this.#opened.set(key, provider);
    this.#latest.set(cloud.name, provider);
    provider.catch(() => this.#opened.delete(key));
    return provider;
  }

  /** Who this process is to the cloud of that name, if it has asked. It opens no cloud. */
  async callerOf(name: string): Promise<string | undefined> {
    return (await this.#latest.get(name)?.catch(() => undefined))?.caller?.();
  }

  async stacks(cloud: Cloud): Promise<Stacks> {
    return stacksOf(await this.open(cloud), cloud);
  }

  async editing(cloud: Cloud): Promise<Editing> {
    return editingOf(await this.open(cloud), cloud);
  }

  async volumes(cloud: Cloud, hasFilesystems = false): Promise<Volumes> {
    return volumesOf(await this.open(cloud), cloud, hasFilesystems);
  }

  /** The provider for the operations on a cluster or a stack. */
  async providerOf(record: Cluster): Promise<Provider> {
    const provider = await this.open(record.cloud);
    return record.stack ? asCluster(provider, await stacksOf(provider, record.cloud), record) : provider;
  }

  /** What a cloud holds of one record, or of all clusters and of whatever else these records have, and whose account that is. */
  async survey(cloud: Cloud, only?: Cluster, records: readonly Cluster[] = []): Promise<Survey> {
    const provider = await this.open(cloud);
    const stacks = records.filter(({ stack }) => stack);
    const asksVolumes = (only ? [only] : records).some(mayHaveVolumes);
    const asksFilesystems = (only ? [only] : records).some(mayHaveFilesystems);
    const ofClusters = async (): Promise<Inventory> => {
      const [machines, networks, volumes] = await Promise.all([
        provider.machines(only),
        provider.networks(only),
        asksVolumes && provider.volumes
          ? volumesOf(provider, cloud, asksFilesystems).then((capability) => capability.list())
          : undefined,
      ]);
      return { machines, networks, volumes };
    };
    const ofStacks = async (): Promise<Inventory> => listStacks(await this.stacks(cloud), only ? [only] : stacks);
    const listing = Promise.all([
      ...(only?.stack ? [] : [ofClusters()]),
      ...((only ? only.stack : stacks.length > 0) ? [ofStacks()] : []),
    ]);
    // If both fail, the credentials are the cause to report.
    listing.catch(() => undefined);
    const account = await provider.identify();
    const parts = await listing;
    return {
      account,
      nameless: provider.traits.namelessAccounts ?? false,
      // Many times quicker than `flatMap`, on a long listing.
      machines: new Array<Machine>().concat(...parts.map((part) => part.machines)),
      networks: parts.flatMap((part) => part.networks),
      volumes: parts[0]?.volumes,
    };
  }

  async inventory(cluster: Cluster): Promise<Inventory> {
    const survey = await this.survey(cluster.cloud, cluster);
    requireSurveyed(cluster, survey);
    return survey;
  }

  /** The record as the present credentials name its account, which differs only where accounts are nameless. */
  async withCurrentAccount(cluster: Cluster): Promise<Cluster> {
    const provider = await this.open(cluster.cloud);
    const account = await provider.identify();
    if (account === cluster.account) return cluster;
    if (provider.traits.namelessAccounts) await this.inventory(cluster);
    else requireAccount(cluster, account);
    return { ...cluster, account };
  }
}

export function stacksOf(provider: Provider, { name, provider: kind }: Cloud): Promise<Stacks> {
  if (provider.stacks) return provider.stacks();
  throw new MusterError('refused', `${name} (${kind}) has no stacks. They need a cloud with CloudFormation or ARM.`);
}

export function editingOf(provider: Provider, { name, provider: kind }: Cloud): Promise<Editing> {
  if (provider.editing) return provider.editing();
  throw new MusterError('refused', `${name} (${kind}) cannot change a node or a cluster in place.`);
}

export function adoptionOf(provider: Provider, { name, provider: kind }: Cloud): Promise<Adoption> {
  if (provider.adoption) return provider.adoption();
  throw new MusterError('refused', `${name} (${kind}) is not a cloud that ElastiCluster starts machines on.`);
}

export function imagingOf(provider: Provider, { name, provider: kind }: Cloud): Promise<Imaging> {
  if (provider.imaging) return provider.imaging();
  throw new MusterError('refused', `${name} (${kind}) is not a cloud that Muster makes images on.`);
}

export function gatewaysOf(provider: Provider, { name, provider: kind }: Cloud): Promise<Gateways> {
  if (provider.gateways) return provider.gateways();
  throw new MusterError('refused', `${name} (${kind}) has no gateways.`);
}

export async function volumesOf(
  provider: Provider,
  { name, provider: kind }: Cloud,
  hasFilesystems: boolean,
): Promise<Volumes> {
  if (!provider.volumes) throw new MusterError('refused', `${name} (${kind}) has no volumes.`);
  const volumes = await provider.volumes();
  return hasFilesystems && provider.filesystems ? withFilesystems(volumes, await provider.filesystems()) : volumes;
}

export function filesystemsOf(provider: Provider, { name, provider: kind }: Cloud): Promise<Filesystems> {
  if (provider.filesystems) return provider.filesystems();
  throw new MusterError('refused', `${name} (${kind}) has no file systems.`);
}

export interface Survey extends Inventory {
  account: string;
  /** See `Traits.namelessAccounts`. */
  nameless: boolean;
}

/** Where accounts have no names, new credentials prove theirs by listing something that carries the cluster's UUID. */
export function requireSurveyed(cluster: Cluster, { account, nameless, machines, networks }: Survey): void {
  if (!nameless) return requireAccount(cluster, account);
  if (account === cluster.account || [...networks, ...machines].some(({ clusterId }) => clusterId === cluster.id))
    return;
  if (definitionOf(cluster.cloud.provider).simulated)
    throw new MusterError(
      'auth',
      `${cluster.name} is simulated in another folder than this machine's ${cluster.cloud.name}, so its nodes cannot be seen or changed from here. ` +
        `Work on it where it was started, or give the cloud the same state_folder in each config. ` +
        `If that folder is gone, drop the record with \`muster forget ${cluster.name}\`.`,
    );
  throw new MusterError(
    'auth',
    `${describeMismatch(cluster, account)}, and cannot see any of its resources. Use credentials for the project that it was started in. ` +
      `If all of it was deleted by hand, drop its record with \`muster forget ${cluster.name}\`.`,
  );
}

/** Another account's listing would read as if every node were gone. */
export function requireAccount(cluster: Cluster, account: string): void {
  if (account === cluster.account) return;
  const { name, cloud } = cluster;
  const { features, place } = definitionOf(cloud.provider);
  if (features.hostOnly)
    throw new MusterError(
      'auth',
      `${place(cloud.settings)} is not the folder that ${name} was started in. Mount its disk, or put it back. ` +
        `If it was deleted, drop the record with \`muster forget ${name}\`.`,
    );
  throw new MusterError(
    'auth',
    `${describeMismatch(cluster, account)}. Switch back to the credentials that it was started with.`,
  );
}

function describeMismatch({ name, account, cloud }: Cluster, other: string): string {
  return `${name} lives in account ${account}, but the credentials for ${cloud.name} belong to ${other}`;
}

export function describePlace({ provider, settings }: Cloud): string {
  return `${provider} (${definitionOf(provider).place(settings)})`;
}

export function isFree({ provider }: Cloud): boolean {
  return definitionOf(provider).charges.none === true;
}

/** Prices have no bearing on what a cloud is, or on how it is reached. */
export function withoutPrices({ name, provider, settings }: Cloud): Cloud {
  return { name, provider, settings };
}

export function isSameCloud(a: Cloud, b: Cloud): boolean {
  return isDeepStrictEqual(withoutPrices(a), withoutPrices(b));
}

export function isSamePlace(a: Cloud, b: Cloud): boolean {
  return describePlace(a) === describePlace(b);
}

/** A cluster follows edits to its cloud, such as a new profile, unless they would move it somewhere else. */
export function withCurrentCloud<T extends Pick<Cluster, 'cloud'>>(cluster: T, configured: readonly Cloud[]): T {
  const cloud = configured.find(({ name }) => name === cluster.cloud.name);
  return cloud && isSamePlace(cloud, cluster.cloud) ? { ...cluster, cloud } : cluster;
}

/** A secret goes only to the cloud that it was written for, and not to one that a record remembers under that name. */
export function secretFor(cloud: Cloud, { clouds, secrets }: Config): CloudSecret | undefined {
  return clouds.some((configured) => isSameCloud(configured, cloud)) ? secrets.clouds.get(cloud.name) : undefined;
}
