import * as z from 'zod';
import { nodeRefSchema, tagEditsSchema } from './cluster.ts';
import { nameOf } from './names.ts';

const newVolumeSchema = z.object({
  sizeGb: z.int(),
  type: z.string().nullable(),
  zone: z.string().nullable(),
  scratch: z.boolean(),
  description: z.string(),
  tags: z.record(z.string(), z.string()),
  /** A backup's key. */
  fromBackup: z.string().nullable(),
});

const changeSchema = z.object({
  sizeGb: z.int().optional(),
  type: z.string().optional(),
  readOnly: z.boolean().optional(),
  name: z.string().optional(),
  description: z.string().optional(),
  tags: tagEditsSchema.optional(),
  /** The cluster that takes it over. */
  owner: z.object({ id: z.string(), name: z.string() }).optional(),
  /** A scratch volume can become data, but data never becomes scratch. */
  scratch: z.literal(false).optional(),
});

/** Only what is given changes, and a size never shrinks. */
export type VolumeChange = z.infer<typeof changeSchema>;

export function keysOf(change: VolumeChange): (keyof VolumeChange)[] {
  return changeSchema.keyof().options.filter((key) => change[key] !== undefined);
}

/** Where a volume is attached. The node is null for a machine that is none of the cluster's. */
const attachmentSchema = z.object({
  node: nodeRefSchema.nullable(),
  machineId: z.string(),
  device: z.string().nullable(),
});
export type Attachment = z.infer<typeof attachmentSchema>;

export function whereIs({ node, machineId }: Attachment): string {
  return node ? nameOf(node) : machineId;
}

/** A volume is found by its key. Its name is for people. */
export const volumeRefSchema = z.object({ key: z.string(), name: z.string() });

export const volumeSteps = [
  /** In this order: make, detach if need be, restore, change, attach. After a failure it goes back to `from`. */
  volumeRefSchema.extend({
    kind: z.literal('volume'),
    create: newVolumeSchema.optional(),
    from: attachmentSchema.nullable(),
    restore: z.object({ backup: z.string(), token: z.string() }).optional(),
    change: changeSchema,
    to: attachmentSchema.nullable(),
    /** Whether to have the node unmount it first, over SSH. */
    unmount: z.boolean(),
  }),
  /** Gives volumes to whichever machines their nodes have by then, in place of any `former`. One without `create` is taken over if need be. */
  z.object({
    kind: z.literal('equip'),
    volumes: z.array(
      volumeRefSchema.extend({
        node: nodeRefSchema,
        device: z.string().nullable(),
        former: z.string().nullish(),
        create: newVolumeSchema.optional(),
      }),
    ),
  }),
  /** Deletes volumes, each only once the machine that had it has gone, and one with `ifScratch` only while it is tagged so. */
  z.object({
    kind: z.literal('discard'),
    volumes: z.array(volumeRefSchema.extend({ machineId: z.string().nullable(), ifScratch: z.boolean().optional() })),
  }),
  /** Gives the cluster's network a way to these file systems. One without `create` is taken over if need be. */
  z.object({
    kind: z.literal('connect'),
    filesystems: z.array(
      volumeRefSchema.extend({
        /** A null size grows with what it holds. */
        create: z.object({ sizeGb: z.int().nullable(), type: z.string().nullable() }).optional(),
      }),
    ),
  }),
] as const;
