import type { Cluster } from '../model/cluster.ts';
import { MusterError } from '../model/errors.ts';
import type { Inventory } from '../model/inventory.ts';
import type { Cloud } from '../model/template.ts';
import type { Provider, ProviderContext } from './contract.ts';
import { definitionOf } from './registry.ts';

/** Opens each cloud's provider once, when it is first used. */
export class Clouds {
  readonly #context: ProviderContext;
  readonly #opened = new Map<string, Promise<Provider>>();

  constructor(context: ProviderContext) {
    this.#context = context;
  }

  open(cloud: Cloud): Promise<Provider> {
    const key = JSON.stringify(cloud);
    const provider = this.#opened.get(key) ?? definitionOf(cloud.provider).open(cloud, this.#context);
    this.#opened.set(key, provider);
    provider.catch(() => this.#opened.delete(key));
    return provider;
  }

  /** What a cloud holds of one cluster or of all, and whose account that is. */
  async survey(cloud: Cloud, cluster?: Cluster): Promise<Survey> {
    const provider = await this.open(cloud);
    const listing = Promise.all([provider.machines(cluster), provider.networks(cluster)]);
    // If both fail, the credentials are the cause to report.
    listing.catch(() => undefined);
    const account = await provider.identify();
    const [machines, networks] = await listing;
    return { account, machines, networks };
  }

  async inventory(cluster: Cluster): Promise<Inventory> {
    const survey = await this.survey(cluster.cloud, cluster);
    requireAccount(cluster, survey.account);
    return survey;
  }
}

export interface Survey extends Inventory {
  account: string;
}

/** Another account's listing would read as if every node were gone. */
export function requireAccount(cluster: Cluster, account: string): void {
  if (account === cluster.account) return;
  throw new MusterError(
    'auth',
    `${cluster.name} lives in account ${cluster.account}, but the credentials for ${cluster.cloud.name} belong to ${account}. ` +
      'Switch back to the credentials that it was started with.',
  );
}

export function describePlace({ provider, settings }: Cloud): string {
  return `${provider} (${definitionOf(provider).place(settings)})`;
}

export function isSamePlace(a: Cloud, b: Cloud): boolean {
  return describePlace(a) === describePlace(b);
}

/** A cluster follows edits to its cloud, such as a new profile, unless they would move it somewhere else. */
export function withCurrentCloud(cluster: Cluster, configured: readonly Cloud[]): Cluster {
  const cloud = configured.find(({ name }) => name === cluster.cloud.name);
  return cloud && isSamePlace(cloud, cluster.cloud) ? { ...cluster, cloud } : cluster;
}
