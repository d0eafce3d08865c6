import * as z from 'zod';
import { subjectSchema } from '../../model/cluster.ts';

export const schemas = {
  steps: [
    /** Closes nodes that stay on to new work, since a lease has ended. With `waits`, they must also have no work left. */
    z.object({ kind: z.literal('close'), nodes: z.array(subjectSchema), waits: z.boolean() }),
  ],
};

declare module '../../model/feature-schemas.ts' {
  interface SchemasByFeature {
    drain: typeof schemas;
  }
}
