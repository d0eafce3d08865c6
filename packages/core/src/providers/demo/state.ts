import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import pLimit from 'p-limit';
import * as z from 'zod';
import type { Clock } from '../../base/clock.ts';
import { MusterError } from '../../base/errors.ts';
import type { ProviderContext } from '../../cloud/contract.ts';
import { wiringSchema } from '../../cloud/wireguard/wiring.ts';
import { newImageSchema } from '../../model/image.ts';
import { marketSchema } from '../../model/placement.ts';
import { recoveryMetadataSchema } from '../../model/recovery-metadata.ts';
import { writerTagsSchema } from '../../model/writer.ts';
import { Collection } from '../../store/collection.ts';
import { FolderBackend } from '../../store/folder-backend.ts';

// Nothing runs in the background. A change is written with the time at which it ends, and each reader works out
// the state from its own clock.

const machineSchema = z.object({
  id: z.string(),
  pool: z.string(),
  number: z.int(),
  type: z.string(),
  token: z.string(),
  /** Its place in the subnet. */
  slot: z.int(),
  createdAt: z.number(),
  /** The state that it is in from `at` on. */
  goal: z.enum(['running', 'stopped', 'failed', 'gone']),
  at: z.number(),
  starts: z.int(),
  image: z.string().optional(),
  alias: z.string().optional(),
  tags: z.record(z.string(), z.string()).optional(),
  /** Without these two, they are its pool's. */
  zone: z.string().optional(),
  market: marketSchema.optional(),
  reservation: z.string().optional(),
  /** Why it was taken and never started. */
  dropped: z.string().optional(),
});
export type DemoMachine = z.infer<typeof machineSchema>;

const networkSchema = z.object({ goal: z.enum(['ready', 'failed', 'gone']), since: z.number(), at: z.number() });
export type DemoNetwork = z.infer<typeof networkSchema>;

const gatewaySchema = z.object({
  machineId: z.string(),
  forwards: z.boolean(),
  ranges: z.array(z.string()),
  address: z.string().nullable(),
  wiring: wiringSchema.nullable(),
  /** By each peer's key. */
  wiredAt: z.record(z.string(), z.number()),
});
export type DemoGateway = z.infer<typeof gatewaySchema>;

const clusterSchema = z.object({
  name: z.string().optional(),
  blueprint: recoveryMetadataSchema.optional(),
  network: networkSchema,
  firstAddress: z.number(),
  pools: z.array(z.object({ name: z.string(), publicIp: z.boolean(), zone: z.string() })),
  machines: z.array(machineSchema),
  gateway: gatewaySchema.optional(),
  writerTags: writerTagsSchema.optional(),
});

/** All that the simulated cloud holds for one cluster. */
export type DemoCluster = z.infer<typeof clusterSchema>;

const owned = {
  id: z.string(),
  key: z.string(),
  name: z.string(),
  clusterId: z.string(),
  clusterName: z.string(),
  sizeGb: z.int(),
  createdAt: z.number(),
};

const volumeSchema = z.object({
  ...owned,
  type: z.string().nullable(),
  zone: z.string().nullable(),
  readOnly: z.boolean(),
  scratch: z.boolean(),
  description: z.string(),
  tags: z.record(z.string(), z.string()),
  /** It holds only while that machine exists. */
  berth: z.object({ machineId: z.string(), device: z.string() }).nullable(),
});
export type DemoVolume = z.infer<typeof volumeSchema>;

const filesystemSchema = volumeSchema.pick({ type: true, description: true, tags: true }).extend({
  ...owned,
  /** The cluster in whose network its mount targets are. */
  networkOf: z.string().nullable(),
  /** Those that it has a mount target in. */
  zones: z.array(z.string()),
});
export type DemoFilesystem = z.infer<typeof filesystemSchema>;

const backupSchema = z.object({ ...owned, volumeKey: z.string(), volumeName: z.string(), state: z.literal('ready') });

const imageSchema = newImageSchema.extend({
  id: z.string(),
  state: z.enum(['unfinished', 'ready']),
  sizeGb: z.int(),
  createdAt: z.number(),
  /** Of an imported disk's blocks. */
  sum: z.string(),
});
export type DemoImage = z.infer<typeof imageSchema>;

/** One simulated cloud's files, which every process shares. */
export class DemoState {
  /** These four by key. */
  readonly images: Collection<DemoImage>;
  readonly volumes: Collection<DemoVolume>;
  readonly filesystems: Collection<DemoFilesystem>;
  readonly backups: Collection<z.infer<typeof backupSchema>>;
  readonly #backend: FolderBackend;
  readonly #folder: string;
  readonly #inTurn = pLimit(1);
  readonly #clusters: Collection<DemoCluster>;
  readonly #clock: Clock;
  readonly #home: string;
  /** Kept, so that a large cluster is not read afresh each time. */
  readonly #neighbours: Map<string, DemoState>;

  constructor(cloud: string, { home, clock }: ProviderContext) {
    this.#backend = new FolderBackend(home, clock);
    this.#folder = `simulated/${cloud}`;
    this.#clusters = new Collection(this.#backend, this.#folder, clusterSchema);
    this.volumes = new Collection(this.#backend, `${this.#folder}/volumes`, volumeSchema);
    this.filesystems = new Collection(this.#backend, `${this.#folder}/filesystems`, filesystemSchema);
    this.backups = new Collection(this.#backend, `${this.#folder}/backups`, backupSchema);
    this.images = new Collection(this.#backend, `${this.#folder}/images`, imageSchema);
    this.#clock = clock;
    this.#home = home;
    this.#neighbours = new Map([[cloud, this]]);
  }

  /** What tells this folder from another machine's. Null if it has none yet, and needs none. */
  async folderId(isNeeded: boolean): Promise<string | null> {
    const key = `${this.#folder}/id`;
    if (isNeeded && !(await this.#backend.get(key)))
      await this.locked(async () => {
        if (!(await this.#backend.get(key))) await this.#backend.put(key, randomUUID().slice(0, 8), 'durable');
      });
    return (await this.#backend.get(key))?.toString() ?? null;
  }

  /** By cluster id: one cluster's, or all. */
  async clusters(clusterId?: string): Promise<[string, DemoCluster][]> {
    const ids = clusterId === undefined ? await this.#clusters.keys() : [clusterId];
    const stored = await Promise.all(ids.map((id) => this.#clusters.get(id)));
    return ids.flatMap((id, index): [string, DemoCluster][] => (stored[index] ? [[id, stored[index]]] : []));
  }

  /** The clusters of every simulated cloud, since tunnels lead from one to another. */
  async everywhere(): Promise<DemoCluster[]> {
    const context = { home: this.#home, clock: this.#clock };
    const clouds = readdirSync(this.#backend.locate('simulated'), { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => {
        const cloudState = this.#neighbours.get(name) ?? new DemoState(name, context);
        this.#neighbours.set(name, cloudState);
        return cloudState.clusters();
      });
    return (await Promise.all(clouds)).flat().map(([, stored]) => stored);
  }

  /** Replaces a cluster's state. Null deletes it. */
  change(
    clusterId: string,
    edit: (stored: DemoCluster | null) => DemoCluster | null | Promise<DemoCluster | null>,
  ): Promise<DemoCluster | null> {
    return this.locked(async () => {
      const stored = await edit(await this.#clusters.get(clusterId));
      if (stored) await this.#clusters.put(clusterId, stored);
      else await this.#clusters.delete(clusterId);
      return stored;
    });
  }

  /** Works while no other process can change this cloud. */
  locked<T>(work: () => Promise<T>): Promise<T> {
    return this.#inTurn(async () => {
      const lock = await this.#backend.lock(`${this.#folder}/lock`, 30_000, 'quick');
      if (!lock)
        throw new MusterError('unavailable', 'The simulated cloud is locked by a suspended process. Try again.');
      try {
        return await work();
      } finally {
        await lock.release();
      }
    });
  }
}
