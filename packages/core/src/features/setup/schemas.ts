import * as z from 'zod';

export const schemas = {
  record: {
    /** The ids of the machines that may still mount a file system that the template has dropped or changed. */
    staleMounts: z.array(z.string()).optional(),
  },
  plan: {
    /** Whether it changes what every node's setup is given. */
    reconfigures: z.boolean().optional(),
  },
  steps: [
    /** Runs `resume.yml` for some machines, and undoes the draining of some. Both are given by id. With `always`, after a failure too. */
    z.object({
      kind: z.literal('wake'),
      resume: z.array(z.string()),
      undrain: z.array(z.string()),
      always: z.boolean().optional(),
    }),
    /** Unmounts Muster's shared file systems on these machines, given by id, but for those at the `kept` paths. */
    z.object({
      kind: z.literal('unmount'),
      machines: z.array(z.string()),
      kept: z.array(z.object({ pool: z.string(), path: z.string() })),
    }),
  ],
};

declare module '../../model/feature-schemas.ts' {
  interface SchemasByFeature {
    setup: typeof schemas;
  }
}
