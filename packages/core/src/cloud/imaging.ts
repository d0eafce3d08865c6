import type { Cluster } from '../model/cluster.ts';
import type { Boot, Image, NewImage } from '../model/image.ts';
import type { NetworkWatch } from './contract.ts';
import type { Disk } from './disk.ts';

/**
 * The capability to keep machine images. Each change waits for its end, throws a `MusterError` if it fails, and is safe
 * to repeat with the same key after a crash at any point. None touches an image that does not carry Muster's tags.
 *
 * Such a provider's `resolve` takes the name of a ready image for a pool's `image`, and passes on its `baked`.
 */
export interface Imaging {
  /** One for each key, also if all that exists is a snapshot or a disk on the way to it. */
  list(): Promise<Image[]>;
  /** Changes nothing. Throws `invalid` if the cloud could not take such a disk. */
  check(bytes: number): Promise<void>;
  /** Of a stopped machine's root disk. The image outlives the cluster, and the machine need not be able to start again. */
  capture(cluster: Cluster, machineId: string, image: NewImage, watch: NetworkWatch): Promise<Image>;
  /**
   * In constant memory, and with checksums that the cloud's are compared with. An empty block is left out only if the
   * cloud promises that it will read as zeros.
   */
  upload(image: NewImage, disk: Disk, boot: Boot, watch: UploadWatch): Promise<Image>;
  /** The names of the clusters, of any store, that have a machine from it. */
  usersOf(image: Image): Promise<string[]>;
  /** With its snapshots, and all else that carries its key. */
  remove(image: Image, watch: NetworkWatch): Promise<void>;
}

/** The least time between two checkpoints, since each is a write to the journal. */
export const checkpointMs = 1000;

export interface UploadWatch extends NetworkWatch {
  /** The last `checkpoint` of an earlier attempt with this key and disk. A provider that cannot go on from it starts again. */
  resumeFrom: string | null;
  /** Journals how far the cloud has the disk for certain, in up to 500 characters that hold no secret. */
  checkpoint: (state: string) => void;
  /** In any unit. It may be called often. */
  progress: (done: number, total: number) => void;
}
