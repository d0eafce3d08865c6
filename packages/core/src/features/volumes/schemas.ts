import * as z from 'zod';
import { volumeRefSchema } from '../../model/volume-steps.ts';

export const schemas = {
  steps: [
    volumeRefSchema.extend({ kind: z.literal('backUp'), backup: volumeRefSchema }),
    volumeRefSchema.extend({ kind: z.literal('dropBackup') }),
  ],
};

declare module '../../model/feature-schemas.ts' {
  interface SchemasByFeature {
    volumes: typeof schemas;
  }
}
