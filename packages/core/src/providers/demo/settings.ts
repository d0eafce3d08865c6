import * as z from 'zod';
import { wholePath } from '../../cloud/config/paths.ts';
import { count, flag, listOf, mapOf, oneOf, text, wholeNumber } from '../../cloud/config/values.ts';
import type { Keys } from '../../cloud/definition.ts';

/** The demo cloud's own keys: its pace, its switches for faults, and where it is kept. */
export const demoKeys = {
  speed: wholeNumber('a speed', 1, 1000).optional(),
  churn: count.optional(),
  capacity: count.optional(),
  capacities: mapOf(count).optional(),
  drop_launches: flag.optional(),
  quota: count.optional(),
  image_release: count.optional(),
  fail: oneOf('a fault', [
    'credentials',
    'listing',
    'network',
    'network-deletion',
    'boot',
    'gateway',
    'handshake',
    'image',
  ]).optional(),
  fail_nodes: listOf(text).optional(),
  down_nodes: listOf(text).optional(),
  silent_nodes: listOf(text).optional(),
  full_nodes: listOf(text).optional(),
  logged_in_nodes: listOf(text).optional(),
  lose_replies: flag.optional(),
  state_folder: wholePath.optional(),
} satisfies Keys;

export const settingsSchema = z.object({
  speed: z.number().default(1),
  churn: z.number().default(0),
  capacity: z.number().default(Infinity),
  capacities: z.record(z.string(), z.number()).default({}),
  drop_launches: z.boolean().default(false),
  quota: z.number().default(Infinity),
  image_release: z.number().optional(),
  fail: z.string().optional(),
  fail_nodes: z.array(z.string()).default([]),
  lose_replies: z.boolean().default(false),
  state_folder: z.string().optional(),
});

export type DemoSettings = z.infer<typeof settingsSchema>;
