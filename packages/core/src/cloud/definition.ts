import type * as z from 'zod';
import type { Cloud, Pool, Settings, Template } from '../model/template.ts';
import type { BucketDefinition } from './buckets.ts';
import type { Charges } from './charges.ts';
import type { Dialect } from './config/dialect.ts';
import type { Provider, ProviderContext } from './contract.ts';
import type { Features } from './features.ts';
import type { Billing } from './pricing.ts';

/** What is known of a provider without loading its SDK or calling its cloud. */
export interface ProviderDefinition {
  name: string;
  /** Nothing that it shows is real, and every front end must say so. */
  simulated: boolean;
  features: Features;
  charges: Charges;
  /** Its keys in a cloud and in a pool, built from `config/values.ts`. A key that may be left out is `.optional()`. */
  cloudKeys: Keys;
  poolKeys: Keys;
  /** What a pool with these settings may leave out, such as one that names a machine template of the cloud's. */
  poolDefaults?(settings: Settings): { size?: string; image?: string };
  /** Where the settings point, such as a region. A cluster follows edits to its cloud only while this stays the same. */
  place: (settings: Settings) => string;
  /** What the cloud would refuse in a template, as far as can be told without asking it. */
  review(template: Template): TemplateProblem[];
  /** What `power off` leaves the nodes of these pools holding, if it is not just their disks and the network. */
  notesOnPowerOff?: (cloud: Cloud, pools: readonly Pool[]) => string[];
  /**
   * Python for a spot node to run, which defines `is_given_notice(fetch)`. `fetch(path, headers, method)` asks the
   * metadata service, and gives None for a 404.
   */
  noticeCheck?: string;
  billing?: Billing;
  elasticluster?: Dialect;
  starter?: Starter;
  bucket?: BucketDefinition;
  open(cloud: Cloud, context: ProviderContext): Promise<Provider>;
}

/** Its part of the config that `muster init` writes. */
export interface Starter {
  /** The cloud's keys, as lines of YAML. */
  settings: string[];
  image: string;
  /** That image's login user. */
  user: string;
  /** In place of the generic sizes. */
  size?: string;
}

export type Keys = Record<string, z.ZodType<Settings[string] | undefined>>;

export interface TemplateProblem {
  /** The config keys that lead from the template to the fault, such as `['pools', 'compute', 'tags']`. */
  path: string[];
  /** The cause and the fix, in whole sentences. */
  message: string;
}
