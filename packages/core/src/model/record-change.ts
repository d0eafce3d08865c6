import * as z from 'zod';
import type { Cluster } from './cluster.ts';
import { planSchema } from './plan.ts';

export const recordChangeSchema = planSchema
  .pick({ id: true, command: true, simulated: true, changes: true, notes: true, result: true })
  .extend({
    name: z.string(),
    /** Null if the record is too damaged to say. */
    cloud: z.string().nullable(),
    /** A digest of the record's file as it was planned on. Null if there was none. */
    before: z.string().nullable(),
  });

/** A plan that changes one record and no cloud, and so needs no runner. With no changes, there is nothing to do. */
export type RecordChange = z.infer<typeof recordChangeSchema> & {
  /** Null drops the record. */
  after: Cluster | null;
};
