import { MusterError } from '../base/errors.ts';
import type { Cluster } from '../model/cluster.ts';
import type { VolumeChange } from '../model/volume-steps.ts';
import type { Backup, Volume } from '../model/volume.ts';
import type { NetworkWatch } from './contract.ts';

/**
 * The capability to keep data volumes. Each change waits for its end, throws a `MusterError` if it fails, is safe to
 * repeat after a crash at any point, and refuses a volume that does not carry Muster's tags.
 *
 * Removing a machine detaches its volumes and deletes none, and `tearDown` leaves them and their backups too.
 */
export interface Volumes {
  readonly traits: VolumeTraits;
  /** Those that carry any cluster's tag, whether or not that cluster still exists. No root disk, and none that is deleted. */
  list(): Promise<Volume[]>;
  /** Those of all such volumes, also of ones that have been deleted. */
  backups(): Promise<Backup[]>;
  /** Changes nothing. Throws `invalid` for a size, type, device, text or tag that the cloud would refuse, and lists the types. */
  check(
    desired: Partial<Pick<NewVolume, 'sizeGb' | 'type' | 'description' | 'tags'>> & { device?: string },
    of?: Volume,
  ): Promise<void>;
  /** Where a volume must be to attach to a pool's nodes, those that are still to come too. Null if that does not matter. */
  zoneOf(cluster: Cluster, pool: string): Promise<string | null>;
  /** Tags it in the call that makes it. If one with that `key` exists, it makes nothing and waits for that one. */
  create(cluster: Cluster, volume: NewVolume, watch: NetworkWatch): Promise<Volume>;
  /** To a machine that is running or stopped. Without `device`, it takes a free one. If it is there already, that is all. */
  attach(volume: Volume, machineId: string, device: string | null, watch: NetworkWatch): Promise<void>;
  /** Never by force. It first waits for a machine that is in the middle of a resize. */
  detach(volume: Volume, watch: NetworkWatch): Promise<void>;
  /** Changes only what differs, and waits for a change that is under way. Unless `traits.online` has a property, the caller has detached the volume for it. */
  change(volume: Volume, change: VolumeChange, watch: NetworkWatch): Promise<void>;
  /** If one with that `key` exists, it makes nothing and waits for that one. */
  backUp(volume: Volume, backup: Pick<Backup, 'key' | 'name'>, watch: NetworkWatch): Promise<Backup>;
  /**
   * Puts a backup's data into a detached volume, which keeps its key, size and labels but may get a new id. At no point
   * does `list` show it twice or not at all. `token` is the same when the call is repeated.
   */
  restore(volume: Volume, backup: Backup, token: string, watch: NetworkWatch): Promise<void>;
  /** Of a detached volume. Its backups stay, on a cloud where they can. */
  remove(volume: Volume, watch: NetworkWatch): Promise<void>;
  removeBackup(backup: Backup, watch: NetworkWatch): Promise<void>;
}

export interface VolumeTraits {
  /** What can change at all. */
  changes: (keyof VolumeChange)[];
  /** Those of them that can while it is attached. */
  online: (keyof VolumeChange)[];
  /** Those of `online` that can change only then. The caller changes them once the volume is attached. */
  attachedOnly?: (keyof VolumeChange)[];
  /** A node that is powered off can neither take a volume nor give one up. */
  needsRunningNode?: boolean;
  /** `bound` backups are deleted with their volume, and may need it to be made into a new one. */
  backups: 'none' | 'bound' | 'free';
  /** Whether `create` takes `fromBackup`. */
  createsFromBackup: boolean;
  /** Whether `restore` takes no backup but a volume's newest. */
  restoresNewestOnly?: boolean;
}

export interface NewVolume extends Pick<
  Volume,
  'key' | 'name' | 'sizeGb' | 'zone' | 'scratch' | 'description' | 'tags'
> {
  /** Null leaves the choice to the provider. */
  type: string | null;
  fromBackup: Backup | null;
}

export function requireDetached({ name, machineId }: Volume): void {
  if (machineId !== null) throw new MusterError('conflict', `${name} is attached to ${machineId}. Detach it first.`);
}
