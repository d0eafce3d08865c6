import * as z from 'zod';

export const schemas = {
  steps: [
    /** Removes the mount targets of the cluster's file systems: of all, or of those that its template no longer has. */
    z.object({ kind: z.literal('disconnect'), all: z.boolean() }),
  ],
};

declare module '../../model/feature-schemas.ts' {
  interface SchemasByFeature {
    filesystems: typeof schemas;
  }
}
