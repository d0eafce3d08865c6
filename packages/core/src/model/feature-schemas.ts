import type * as z from 'zod';

/**
 * The type of each feature's `schemas`, by its name. A feature adds its own with `declare module`, which is what
 * gives `Cluster`, `Draft` and `Step` its fields and steps.
 */
export interface SchemasByFeature {}

type Declared = SchemasByFeature[keyof SchemasByFeature];

type Intersection<Union> = (Union extends unknown ? (member: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

type FieldsOf<Schemas, Key extends string> =
  Schemas extends Record<Key, infer Shape extends z.ZodRawShape> ? z.infer<z.ZodObject<Shape>> : never;

type StepsOf<Schemas> = Schemas extends { steps: readonly (infer Schema)[] } ? z.infer<Schema> : never;

/** All the fields that features add to a cluster's record, or to a plan. */
export type FeatureFields<Key extends 'record' | 'plan'> = Intersection<FieldsOf<Declared, Key>>;

export type FeatureStep = StepsOf<Declared>;
