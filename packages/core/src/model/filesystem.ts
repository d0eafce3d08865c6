import * as z from 'zod';

const originSchema = z.discriminatedUnion('kind', [
  /** Muster makes it. A null size or type leaves the choice to the provider. */
  z.object({ kind: z.literal('managed'), sizeGb: z.int().nullable(), type: z.string().nullable() }),
  z.object({ kind: z.literal('nfs'), server: z.string(), path: z.string() }),
  /** By the cloud's id of one that exists. */
  z.object({ kind: z.literal('lustre'), id: z.string() }),
]);

export const filesystemSchema = z.object({
  name: z.string(),
  mount: z.string(),
  /** Null stands for all of them. */
  pools: z.array(z.string()).nullable(),
  readOnly: z.boolean(),
  /** More options for `mount`, after Muster's own. */
  options: z.array(z.string()),
  origin: originSchema,
});

/** A shared file system, as a template declares it. */
export type Filesystem = z.infer<typeof filesystemSchema>;

/** What a node gives to `mount`. */
export interface MountSource {
  type: 'nfs' | 'lustre';
  /** Such as `10.0.0.7:/export`. */
  source: string;
  options: string[];
  /** What the nodes of each of these zones mount in place of `source`, since traffic between zones is billed. */
  byZone?: Record<string, string>;
}

/** A declared file system, with all that a node needs to mount it. The user's options come last. */
export interface SharedMount extends Pick<Filesystem, 'name' | 'mount' | 'pools' | 'readOnly'>, MountSource {}

export function isMountedIn({ pools }: Pick<Filesystem, 'pools'>, pool: string): boolean {
  return pools?.includes(pool) ?? true;
}

export type ManagedFilesystem = Filesystem & { origin: { kind: 'managed' } };

/** Those that Muster makes. */
export function managedOf({ filesystems = [] }: { filesystems?: Filesystem[] | undefined }): ManagedFilesystem[] {
  return filesystems.filter((one): one is ManagedFilesystem => one.origin.kind === 'managed');
}
