import type { Cluster } from '../model/cluster.ts';
import type { MountSource } from '../model/filesystem.ts';
import type { VolumeChange } from '../model/volume-steps.ts';
import type { Volume } from '../model/volume.ts';
import type { NetworkWatch } from './contract.ts';

/**
 * The capability to keep shared file systems. One is reported as a `Volume` with `shared`, no zone and no machine, so
 * that it is kept, listed, priced and deleted as a volume is. Its `sizeGb` is what the cloud bills for, and at least 1.
 *
 * Each change waits for its end, throws a `MusterError` if it fails, is safe to repeat after a crash at any point, and
 * refuses a file system that does not carry Muster's tags. `Provider.resolve` checks what a template declares, and
 * `Provider.tearDown` deletes no data.
 */
export interface Filesystems {
  /** Those that carry any cluster's tag, whether or not that cluster still exists. `Volumes.list` has none of them. */
  list(): Promise<Volume[]>;
  /** Encrypted, and tagged in the call that makes it. If one with that `key` exists, it makes nothing and waits for that one. */
  create(cluster: Cluster, filesystem: NewFilesystem, watch: NetworkWatch): Promise<Volume>;
  /** Gives it a mount target wherever the cluster's network now needs one. Only the cluster's nodes can reach those. */
  connect(cluster: Cluster, filesystem: Volume, watch: NetworkWatch): Promise<void>;
  /** Removes all that `connect` made, which would keep the network from being deleted. The data stays. */
  disconnect(cluster: Cluster, filesystem: Volume, watch: NetworkWatch): Promise<void>;
  /** Of one that is connected. */
  sourceOf(cluster: Cluster, filesystem: Volume): Promise<MountSource>;
  /** Throws `invalid` for a text or a tag that the cloud takes on a volume, and not on a file system. */
  checkLabels?(labels: Partial<Pick<Volume, 'description' | 'tags'>>): void;
  /** Changes only what differs. It throws `invalid` for a property that the cloud's file systems lack. */
  change(filesystem: Volume, change: VolumeChange, watch: NetworkWatch): Promise<void>;
  /** With its data. Throws `conflict` while it has a mount target. */
  remove(filesystem: Volume, watch: NetworkWatch): Promise<void>;
  /** Of a Lustre file system that is not Muster's, on a cloud whose features have `lustre`. It changes nothing. */
  lustreSource?(id: string): Promise<MountSource>;
}

export interface NewFilesystem extends Pick<Volume, 'key' | 'name'> {
  /** Null leaves the choice to the provider. */
  sizeGb: number | null;
  type: string | null;
}
