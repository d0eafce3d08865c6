import * as z from 'zod';
import { bootSchema, newImageSchema } from '../../model/image.ts';

const image = newImageSchema;

/** Paths are absolute. A fingerprint changes if its files do. */
const sourceSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('disk'), file: z.string(), fingerprint: z.string() }),
  z.object({
    kind: z.literal('kickstart'),
    kickstart: z.string(),
    iso: z.string(),
    fingerprint: z.string(),
    diskGb: z.int(),
    memoryMb: z.int(),
  }),
]);

/** Where an imported disk comes from. */
export type DiskSource = z.infer<typeof sourceSchema>;

const recipeSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('roles') }),
  z.object({ kind: z.literal('gateway') }),
  z.object({ kind: z.literal('playbook'), file: z.string() }),
  z.object({ kind: z.literal('script'), file: z.string() }),
]);

/** What is run on a builder. */
export type Recipe = z.infer<typeof recipeSchema>;

export const schemas = {
  plan: {
    /** The image that it makes. */
    image: image.optional(),
  },
  steps: [
    /** These two work on the cluster's only node. */
    z.object({ kind: z.literal('bake'), recipe: recipeSchema }),
    z.object({ kind: z.literal('captureImage'), image }),
    z.object({ kind: z.literal('importImage'), image, source: sourceSchema, boot: bootSchema }),
    /** Unless a cluster uses it. With `leftover`, only if it is not ready. */
    z.object({ kind: z.literal('removeImage'), image, leftover: z.boolean() }),
  ],
};

declare module '../../model/feature-schemas.ts' {
  interface SchemasByFeature {
    images: typeof schemas;
  }
}
