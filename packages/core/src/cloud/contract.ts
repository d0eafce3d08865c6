import type { BucketRate } from '../base/bucket.ts';
import type { Clock } from '../base/clock.ts';
import type { Fault } from '../base/errors.ts';
import type { RecoveryMetadata } from '../model/recovery-metadata.ts';
import type { Cluster, Resolution } from '../model/cluster.ts';
import type { Machine, NetworkStack, StackEvent } from '../model/inventory.ts';
import type { Market } from '../model/placement.ts';
import type { AskForCode, CloudSecret } from '../model/secrets.ts';
import type { Template } from '../model/template.ts';
import type { WriterTags } from '../model/writer.ts';
import type { Adoption } from './adoption.ts';
import type { Demand } from './demand.ts';
import type { Editing } from './editing.ts';
import type { Filesystems } from './filesystems.ts';
import type { Findings } from './findings.ts';
import type { Gateways } from './gateways.ts';
import type { Imaging } from './imaging.ts';
import type { Pricing } from './pricing.ts';
import type { Sizing } from './sizing.ts';
import type { Stacks } from './stacks.ts';
import type { Volumes } from './volumes.ts';
import type { Zoning } from './zoning.ts';

/**
 * One cloud, in batches and free of policy. Reads and network changes throw a `MusterError` of a cloud's kind.
 * Calls on nodes never throw: they answer with one outcome for each node, in the order asked.
 */
export interface Provider {
  readonly traits: Traits;
  /** Proves the credentials, and names the account that they belong to. */
  identify(): Promise<string>;
  /** Whose credentials they are, as the cloud named them to `identify`. It makes no call, and holds no secret. */
  caller?(): string | undefined;
  /** The cloud's own time in ms, which this machine's clock has no part in. It may be a second or so behind. */
  now(): Promise<number>;
  /** Looks up images, sizes, zones and networks, changing nothing. Throws one `invalid` error that lists all faults. */
  resolve(template: Template): Promise<{ resolution: Resolution; notes: string[] }>;
  /** The machines that carry this cluster's tag or, without one, any cluster's. */
  machines(cluster?: Cluster): Promise<Machine[]>;
  /** Takes a listing that another process has just made, for a provider that checks ownership against a cached listing. */
  remember?(cluster: Cluster, machines: Machine[]): void;
  networks(cluster?: Cluster): Promise<NetworkStack[]>;
  /**
   * Makes all that nodes need, and waits for it. Safe to repeat: it picks up, or replaces, an earlier attempt.
   * A network that it makes gets `writerTags`, and one that has a writer keeps its own, as it does in `Editing.update`.
   */
  prepare(cluster: Cluster, watch: NetworkWatch, writerTags?: WriterTags): Promise<void>;
  /** Sets those that are given, keeps the other, and waits. Safe to repeat. Throws `conflict` if no network can take them. */
  setWriterTags(cluster: Cluster, tags: WriterTags, watch: NetworkWatch): Promise<void>;
  /** The recovery metadata that `prepare` left with a cluster's network, or null if it is gone. */
  readRecoveryMetadata(clusterId: string): Promise<RecoveryMetadata | null>;
  /** Deletes all that `prepare` made, and the `addedParts` with these ids, and waits until it is gone. Safe to repeat. */
  tearDown(cluster: Cluster, watch: NetworkWatch, addedParts?: readonly string[]): Promise<void>;
  /** What a service of the cloud has put in the cluster's own network, and must go before that can. None holds data. */
  addedParts?(cluster: Cluster): Promise<{ id: string; description: string }[]>;
  /** Tags the machines in the call that makes them. A batch may be granted in part. */
  launch(cluster: Cluster, batch: Batch): Promise<Outcome[]>;
  /** `on` tries the cloud's own recovery of a `failed` machine, if that keeps its disks, and is otherwise rejected. */
  power(cluster: Cluster, ids: string[], action: PowerAction): Promise<Outcome[]>;
  /** A machine that is already gone is `accepted`. */
  remove(cluster: Cluster, ids: string[]): Promise<Outcome[]>;
  /** For clouds that cannot name each machine of a batch as they make it. `launch` names a batch of one itself. */
  label?(cluster: Cluster, machine: Machine): Promise<void>;
  /** A machine's SSH host keys, each as `type base64`, on a cloud that publishes them. Empty until it has. */
  hostKeys?(cluster: Cluster, id: string): Promise<string[]>;
  /** What a machine has written to its serial console, raw, which may hold secrets. Throws unless it is the cluster's own. */
  consoleOutput?(cluster: Cluster, id: string): Promise<string>;
  /**
   * Compares a plan with the account's quotas and permissions, changing nothing. A fault refuses the plan, so it must be
   * certain. A read that fails is a note.
   */
  preflight?(demands: readonly Demand[]): Promise<Findings>;
  // What only some clouds can do. Each is loaded when it is first used.
  editing?(): Promise<Editing>;
  volumes?(): Promise<Volumes>;
  stacks?(): Promise<Stacks>;
  adoption?(): Promise<Adoption>;
  gateways?(): Promise<Gateways>;
  imaging?(): Promise<Imaging>;
  pricing?(): Promise<Pricing>;
  zoning?(): Promise<Zoning>;
  filesystems?(): Promise<Filesystems>;
  sizing?(): Promise<Sizing>;
}

export interface Traits {
  /** The most nodes in one call of `launch`, `power` or `remove`. */
  batchSize: number;
  /** The pause between listings while something is changing. */
  pollMs: number;
  /** How long a change may take to show in a listing. */
  lagMs: number;
  /** Whether a batch sent again with its token launches nothing more. */
  idempotentLaunch: boolean;
  /** The cloud names no account, so `identify` names the credentials, and others may lead to the same place. */
  namelessAccounts?: boolean;
  /** The cloud's published token buckets, which the runner paces its calls to. */
  limits?: Partial<Record<NodeAction, Limit>>;
}

export type NodeAction = 'launch' | PowerAction | 'remove' | 'label';

/** A call takes one token from `calls`, and one for each of its nodes from `nodes`. */
export interface Limit {
  calls: BucketRate;
  nodes?: BucketRate;
}

export interface NetworkWatch {
  /** Ends the wait with the signal's reason. The cloud carries on. */
  signal: AbortSignal;
  /** Called oldest first, once for each event. */
  report: (event: StackEvent) => void;
  /** Tells the user of something that was left as it is, though the work succeeded. */
  warn?: (message: string) => void;
  /** Shows how far a long part of the work is, from 0 to 1. It may be called often. */
  showProgress?: (task: string, share: number) => void;
}

export interface Batch {
  token: string;
  pool: string;
  type: string;
  /** One that `Zoning.open` has opened for the pool. Absent, it is the pool's home. */
  zone?: string | undefined;
  /** One of the pool's. Absent, it is the first. A market that has no machine to give answers `capacity` or `quota`. */
  market?: Market | undefined;
  /** Ascending, and at most 250 characters long when written with `formatRanges`. */
  numbers: number[];
  /**
   * Only in a batch of one, on a cloud with `editing`. `name` is the node's in place of its numbered one, and shows as
   * `Machine.alias`. `ip` is its private address. `tags` take the place of its pool's.
   */
  own?: { name?: string | undefined; ip?: string | undefined; tags?: Record<string, string> | undefined } | undefined;
}

export type PowerAction = 'on' | 'off' | 'reboot';

/** `unknown` means that the call may have taken effect: the runner settles it by listing. A `warning` is for the user. */
export type Outcome =
  | { status: 'accepted'; id: string; warning?: string }
  | { status: 'rejected'; fault: Fault }
  | { status: 'unknown'; fault: Fault };

export interface ProviderContext {
  /** The store's folder. */
  home: string;
  clock: Clock;
  /** The most calls to have in flight at once, if the user has set a cap. */
  maxConcurrentRequests?: number | undefined;
  /** From the config. It goes before the cloud's usual places. */
  secret?: CloudSecret | undefined;
  /** Set only where someone is there to answer. */
  askForCode?: AskForCode | undefined;
  /** Other machines read the records of its clusters. */
  isStoreShared?: boolean;
}
