import * as z from 'zod';
import type { FeatureFields } from './feature-schemas.ts';
import { shapeSchema } from './policy.ts';
import { readinessSchema } from './setup.ts';
import { stackSchema } from './stack.ts';
import { cloudSchema, type Pool, poolSchema, type Template, templateSchema } from './template.ts';

export const nodeRefSchema = z.object({ pool: z.string(), number: z.int(), name: z.string().optional() });

/** Which of a cluster's nodes is meant. `nameOf` spells it. Only a node that is not named by its number needs `name`. */
export type NodeRef = z.infer<typeof nodeRefSchema>;

/** What a template's names meant in its cloud at `up`, so that later nodes match the first ones. */
const resolutionSchema = z.object({
  /** `types` holds the cloud's type for each of the pool's `sizes`, in the same order. */
  pools: z.array(
    z.object({
      name: z.string(),
      types: z.array(z.string()),
      image: z.string(),
      /** Of an image that Muster made: the groups that are installed in it. */
      baked: z.array(z.string()).optional(),
      /** Whether the cloud bills its image as Windows. Older records do not say. */
      windows: z.boolean().optional(),
      /** The least that any of its types offers, where the cloud says. */
      shape: shapeSchema.optional(),
      /** If `image` is prebuilt: the one that it was built from, which the pool's own `image` stands for. */
      base: z.string().optional(),
    }),
  ),
  /** Whatever else the provider must remember. Only it reads this. */
  details: z.json(),
});
export type Resolution = z.infer<typeof resolutionSchema>;

/** A node and its machine. The id is null if the node has none. */
export const subjectSchema = nodeRefSchema.extend({ id: z.string().nullable() });

/** A node that has a machine. */
export const machineRefSchema = nodeRefSchema.extend({ id: z.string() });

export const tagEditsSchema = z.record(z.string(), z.string().nullable());

/** Tags to set, and with null to remove. */
export type TagEdits = z.infer<typeof tagEditsSchema>;

const wantedSchema = nodeRefSchema.extend({
  ip: z.string().optional(),
  /** The address that a rebuild has yet to give it back. */
  lastIp: z.string().optional(),
  sized: z.object({ size: z.string(), type: z.string() }).optional(),
  tags: tagEditsSchema.optional(),
  /** Its machine could not be stopped, so `power off` removed it. `power on` gives it another. */
  off: z.literal(true).optional(),
  /** The zone that `lastIp` is in, unless its pool has a `zone`. */
  lastZone: z.string().optional(),
});

/** A node that should exist, with whatever it has of its own and not of its pool. */
export type Wanted = z.infer<typeof wantedSchema>;

/** The fields that the engine, or a layer below it, reads. Features add their own. */
export const clusterSchema = z.object({
  id: z.uuid(),
  name: z.string(),
  cloud: cloudSchema,
  /** The account that the cluster lives in. Credentials for any other are refused. */
  account: z.string(),
  template: templateSchema,
  resolution: resolutionSchema,
  /** One line in OpenSSH's format. With `login.public_keys`, the one of them that a cloud's key pair holds. */
  publicKey: z.string().nullable(),
  /** The nodes that should exist. */
  wanted: z.array(wantedSchema),
  /** Nodes that were dropped, and may not have gone yet. They are the only strays that `scale` touches. */
  dropped: z.array(wantedSchema.extend({ id: z.string().nullable(), stray: z.boolean().optional() })).optional(),
  /** Whether it had machines when a runner last looked, so that a listing with none of them is to be doubted. */
  populated: z.boolean().optional(),
  /** What `adopt` rebuilt the record from. Machines alone do not tell how to start more. */
  adoptedFrom: z.enum(['blueprint', 'machines']).optional(),
  /** ElastiCluster's machines that an adoption has yet to tag. No listing shows them. */
  unclaimed: z.array(machineRefSchema).optional(),
  /** Pools as they were when these machines were launched, where the template has been updated since. */
  earlier: z
    .array(
      z.object({
        pool: poolSchema,
        ids: z.array(z.string()),
        /** What the pool's `image` stood for then. Older records do not say. */
        release: z.string().optional(),
      }),
    )
    .optional(),
  /** The network may not have caught up with an updated template. */
  updating: z.boolean().optional(),
  hasVolumes: z.boolean().optional(),
  /** The volumes, by key, that an operation has yet to attach to their nodes. */
  away: z.array(z.object({ key: z.string(), node: nodeRefSchema, device: z.string().nullable() })).optional(),
  readiness: readinessSchema.optional(),
  /** The ids of the machines whose pool has gained a volume for shared data, which no setup has copied there yet. */
  unmounted: z.array(z.string()).optional(),
  /** Machines whose pools no longer serve the shared data that their root disks still hold. */
  formerServers: z.array(z.object({ id: z.string(), held: z.array(z.string()) })).optional(),
  /** The ids of the machines that Muster has drained, and has not put back to work. */
  drained: z.array(z.string()).optional(),
  /** Those of them that an ended lease keeps closed to new work. */
  closed: z.array(z.string()).optional(),
  /** A destroy has begun, and no `up` has come since. */
  destroying: z.literal(true).optional(),
  /** The ids of the machines whose first boot Muster saw fail, and that it has not powered on since. */
  neverRan: z.array(z.string()).optional(),
  /** It is a builder, for the image of this name, and is to be removed once no operation is at work on it. */
  builds: z.string().optional(),
  stack: stackSchema.optional(),
  /** In a shared store: the keys of its template whose values each reader takes from their own config. */
  localKeys: z.array(z.string()).optional(),
  createdAt: z.number(),
  createdBy: z.string(),
  lastOperation: z.string().nullable(),
  /** The id of the `adopt` that made this store the writer. The cloud's tag has it too. */
  adoption: z.string().optional(),
  /** The fingerprints of the login keys that it has had, and has no longer. Absent until its keys are first edited. */
  revokedKeys: z.array(z.string()).optional(),
  /** Machines that may not have the present login keys, with the fingerprints of those that they have, if that is known. */
  staleKeys: z.array(z.object({ nodes: z.array(subjectSchema), holds: z.array(z.string()) })).optional(),
  /** It has or once had a file system that Muster made. */
  hasFilesystems: z.literal(true).optional(),
});

/** The store's record of a cluster: what we want, never what exists. */
export type Cluster = z.infer<typeof clusterSchema> & FeatureFields<'record'>;

export function wantedIn(cluster: Cluster, pool: string): number {
  return cluster.wanted.filter((node) => node.pool === pool).length;
}

/** What a pool's own `image` stands for, even if its nodes start from a prebuilt one. */
export function baseOf({ image, base }: Resolution['pools'][number]): string {
  return base ?? image;
}

export function releaseOf({ pools }: Resolution, pool: string): string | undefined {
  const resolved = pools.find(({ name }) => name === pool);
  return resolved && baseOf(resolved);
}

/** As the cloud is asked about it: an image that was not edited stays the very one that the first nodes have. */
export function withImagesPinned(template: Template, cluster: Cluster): Template {
  const pin = (pool: Pool): Pool => {
    const isSame = cluster.template.pools.some(({ name, image }) => name === pool.name && image === pool.image);
    const resolved = cluster.resolution.pools.find(({ name }) => name === pool.name);
    return isSame && resolved ? { ...pool, image: baseOf(resolved) } : pool;
  };
  return { ...template, pools: template.pools.map(pin) };
}
