import * as z from 'zod';
import { machineRefSchema } from '../../model/cluster.ts';

export const schemas = {
  steps: [
    /** Tags machines that ElastiCluster started. `hostKeys` are those that it knew, each as `type base64`. */
    z.object({ kind: z.literal('claim'), nodes: z.array(machineRefSchema.extend({ hostKeys: z.array(z.string()) })) }),
  ],
};

declare module '../../model/feature-schemas.ts' {
  interface SchemasByFeature {
    adopt: typeof schemas;
  }
}
