import * as z from 'zod';
import { machineRefSchema, subjectSchema, tagEditsSchema } from '../../model/cluster.ts';
import { drainModeSchema } from '../../model/plan.ts';

export const schemas = {
  plan: {
    /** Nodes that were on, or off, already. The result counts them, so a resumed run looks at them again. */
    alreadyPowered: z.object({ action: z.enum(['on', 'off']), nodes: z.array(subjectSchema) }).optional(),
  },
  steps: [
    z.object({ kind: z.literal('rename'), name: z.string(), nodes: z.array(machineRefSchema), drain: drainModeSchema }),
    /** With `own`, the tags are remembered as the nodes' own. */
    z.object({
      kind: z.literal('relabel'),
      nodes: z.array(machineRefSchema.extend({ tags: tagEditsSchema })),
      own: z.boolean(),
    }),
  ],
};

declare module '../../model/feature-schemas.ts' {
  interface SchemasByFeature {
    nodes: typeof schemas;
  }
}
