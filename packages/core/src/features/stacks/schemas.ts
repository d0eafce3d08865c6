import * as z from 'zod';
import { useSchema } from '../../model/stack.ts';

export const schemas = {
  steps: [
    /** `uses` is all that it depends on afterwards, and `deletes` the resources that it may lose. */
    z.object({ kind: z.literal('deploy'), uses: z.array(useSchema), deletes: z.array(z.string()).optional() }),
    z.object({ kind: z.literal('undeploy') }),
  ],
};

declare module '../../model/feature-schemas.ts' {
  interface SchemasByFeature {
    stacks: typeof schemas;
  }
}
