import * as z from 'zod';
import { filesystemSchema } from './filesystem.ts';
import { type Gateway, gatewaySchema } from './gateway.ts';
import { priceListSchema } from './money.ts';
import { autoscaleSchema, budgetSchema, expirySchema } from './policy.ts';
import { type Schedule, type ScheduledCount, scheduleSchema } from './schedule.ts';
import { accessSchema, drainSchema, setupSchema } from './setup.ts';
import { sizeWishSchema } from './size-wish.ts';

/** Keys that only one provider knows, as its own schemas gave them. */
const settingsSchema = z.record(z.string(), z.json());
export type Settings = z.infer<typeof settingsSchema>;

export const cloudSchema = z.object({
  name: z.string(),
  provider: z.string(),
  settings: settingsSchema,
  prices: priceListSchema.optional(),
});
export type Cloud = z.infer<typeof cloudSchema>;

export const genericSizes = ['small', 'medium', 'large', 'xlarge'] as const;
export type GenericSize = (typeof genericSizes)[number];

const poolVolumeSchema = z.object({
  name: z.string(),
  sizeGb: z.int(),
  type: z.string().nullable(),
  mount: z.string().nullable(),
  filesystem: z.enum(['ext4', 'xfs']),
  scratch: z.boolean(),
});
export type PoolVolume = z.infer<typeof poolVolumeSchema>;

export const poolSchema = z.object({
  name: z.string(),
  count: z.int(),
  /** Null stands for all of them. */
  required: z.int().nullable(),
  min: z.int(),
  max: z.int().nullable(),
  /** Generic sizes or the cloud's own types, in order of preference. Never empty. */
  sizes: z.array(z.string()),
  image: z.string(),
  /** Null leaves the choice to the image or the provider. */
  disk: z.object({ sizeGb: z.int().nullable(), type: z.string().nullable() }),
  publicIp: z.boolean(),
  spot: z.boolean(),
  zone: z.string().nullable(),
  userData: z.string().nullable(),
  /** The keys, such as `user_data`, whose values this copy of the pool lacks. It can start no node. */
  withheld: z.array(z.string()).optional(),
  /** An adoption added it, for machines of a kind that the config's template has no pool for. */
  undeclared: z.boolean().optional(),
  /** In place of the login's. */
  user: z.string().optional(),
  tags: z.record(z.string(), z.string()),
  groups: z.array(z.string()),
  vars: z.record(z.string(), z.json()),
  /** More `vars`, each with the name of the environment variable that holds its value. */
  secretVars: z.record(z.string(), z.string()).optional(),
  /** What each of its nodes gets. Never empty. */
  volumes: z.array(poolVolumeSchema).optional(),
  /** Absent, it follows from the groups. */
  drain: drainSchema.optional(),
  drainTimeoutMs: z.number().optional(),
  /** In place of the template's. Null is none at all. */
  schedule: scheduleSchema.nullable().optional(),
  autoscale: autoscaleSchema.optional(),
  /** `up` builds an image for it, from its `image`. */
  prebuild: z.literal(true).optional(),
  settings: settingsSchema,
  /** The tick restarts its broken nodes, and replaces those that are no servers. */
  repair: z.literal(true).optional(),
  /** With `spot`: a node that gets no spot machine may have an on-demand one. */
  spotFallback: z.literal(true).optional(),
  /** Those that it may spread over, in order of preference. Never empty, and never with `zone`. */
  zones: z.union([z.literal('any'), z.array(z.string())]).optional(),
  /** The cloud's id of the reserved capacity that its nodes use. */
  reservation: z.string().optional(),
  /** Its nodes are placed close together, in one zone, and get the cloud's fast network. */
  fabric: z.literal(true).optional(),
  /** Its `size` as written, if that holds a wish. In a cluster's record, `sizes` has the types that it was settled into. */
  wishedSizes: z.array(z.union([z.string(), sizeWishSchema])).optional(),
});
export type Pool = z.infer<typeof poolSchema>;

const networkSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('own'),
    cidr: z.string(),
    subnet: z.string(),
    nat: z.boolean(),
    sshFrom: z.array(z.string()),
    /** The config says `cidr: auto`. There the ranges only stand in for those that `up` picks. */
    auto: z.boolean().optional(),
    /** With one, the template has a pool named `gatewayPool`, of one node. */
    gateway: gatewaySchema.optional(),
  }),
  /** `ids` are the cloud's own ids of what to join. Never empty. */
  z.object({ kind: z.literal('existing'), ids: z.array(z.string()), sshFrom: z.array(z.string()) }),
]);
export type Network = z.infer<typeof networkSchema>;

export const templateSchema = z.object({
  name: z.string(),
  cloud: z.string(),
  /** Both keys are absolute paths. With no `publicKey`, it lies beside the private one. An empty `key` leaves it to OpenSSH. */
  login: z
    .object({
      user: z.string(),
      key: z.string(),
      publicKey: z.string().optional(),
      /** The admins' keys, each as its line. With them, the two paths say only which key is the reader's own. Never empty. */
      publicKeys: z.array(z.string()).optional(),
    })
    .nullable(),
  network: networkSchema,
  pools: z.array(poolSchema),
  access: accessSchema.optional(),
  setup: setupSchema.optional(),
  budget: budgetSchema.optional(),
  expires: expirySchema.optional(),
  schedule: scheduleSchema.optional(),
  /** Those of its cluster's `localKeys` that the reader's config does not give. */
  lacks: z.array(z.string()).optional(),
  /** For how long it may go unused before the tick powers it off. */
  idleOffMs: z.number().optional(),
  /** Never empty. */
  filesystems: z.array(filesystemSchema).optional(),
});
export type Template = z.infer<typeof templateSchema>;

export function userOf({ login, pools }: Pick<Template, 'login' | 'pools'>, pool: string): string | undefined {
  return pools.find(({ name }) => name === pool)?.user ?? login?.user;
}

export function scheduleOf({ pools, schedule }: Template, pool: string): Schedule | null {
  const own = pools.find(({ name }) => name === pool)?.schedule;
  return own === undefined ? (schedule ?? null) : own;
}

export function scheduledCountsOf(template: Template, pool: string): ScheduledCount[] {
  return scheduleOf(template, pool)?.counts?.filter((entry) => entry.pool === pool) ?? [];
}

export function publicKeyFile({ key, publicKey }: NonNullable<Template['login']>): string {
  return publicKey ?? `${key}.pub`;
}

/** Every provider that has security groups to join takes them under this key. */
export function joinsGroups(pools: readonly Pool[]): boolean {
  return pools.some(({ settings }) => settings.security_groups !== undefined);
}

export function gatewayOf({ network }: Pick<Template, 'network'>): Gateway | undefined {
  return network.kind === 'own' ? network.gateway : undefined;
}

/** For a cluster that borrows a template's network, and joins no hub. */
export function withoutGateway(network: Network): Network {
  if (network.kind === 'existing') return network;
  const { gateway: _, auto: __, ...rest } = network;
  return rest;
}

export function hasSoftware({ pools, setup }: Template): boolean {
  return setup?.playbook !== undefined || pools.some(({ groups }) => groups.length > 0);
}

export function hasMounts(template: Template): boolean {
  return mountsVolumes(template) || template.filesystems !== undefined;
}

export function mountsVolumes({ pools }: Template): boolean {
  return pools.some(({ volumes }) => volumes?.some(({ mount }) => mount !== null));
}

export function needsSetup(template: Template): boolean {
  return hasSoftware(template) || hasMounts(template);
}
