import type { Run } from '../../../engine/runner/run.ts';
import { isMountedIn, type SharedMount } from '../../../model/filesystem.ts';
import type { Node } from '../../../model/node.ts';
import type { Template } from '../../../model/template.ts';

/** What the role `filesystems` is given for one node. */
export type NodeFilesystems = {
  /** Lines for /etc/fstab. */
  entries: string[];
  types: string[];
  /** The folders of those that Muster made, which it opens to every user while they are new. */
  open_paths: string[];
};

export async function sharedMountsOf(run: Run): Promise<SharedMount[]> {
  if (!run.cluster.template.filesystems) return [];
  return (await Promise.all(run.hooks.flatMap(({ sharedMounts }) => sharedMounts?.(run) ?? []))).flat();
}

export function nodeFilesystemsOf(
  { filesystems = [] }: Template,
  all: readonly SharedMount[],
  { pool, zone }: Node,
): NodeFilesystems {
  const mounts = all.filter((mount) => isMountedIn(mount, pool));
  const managed = new Set(filesystems.flatMap(({ name, origin }) => (origin.kind === 'managed' ? name : [])));
  return {
    entries: mounts.map((mount) => fstabEntry({ ...mount, source: mount.byZone?.[zone ?? ''] ?? mount.source })),
    types: [...new Set(mounts.map(({ type }) => type))],
    open_paths: mounts.flatMap(({ name, mount, readOnly }) => (managed.has(name) && !readOnly ? mount : [])),
  };
}

/**
 * The role's unit mounts it and tries again, so `mount` must do neither by itself: in the background it would report a
 * success that may never come. `x-muster` marks the line as Muster's.
 */
function fstabEntry({ source, mount, type, readOnly, options }: SharedMount): string {
  const own = [
    ...(readOnly ? ['ro'] : []),
    ...(type === 'nfs' ? ['fg', 'retry=0'] : []),
    '_netdev',
    'noauto',
    'x-muster',
  ];
  return `${source} ${mount} ${type} ${lastOfEach([...options, ...own]).join(',')} 0 0`;
}

/** A user's option replaces the default that it contradicts. mount.nfs refuses a second version, even the same one. */
function lastOfEach(options: string[]): string[] {
  const keyOf = (option: string): string => option.replace(/=.*/, '').replace(/^(nfsvers|v\d(\.\d)?)$/, 'vers');
  const replaces = (later: string, option: string): boolean =>
    keyOf(later) === keyOf(option) ||
    (keyOf(option) === 'minorversion' && keyOf(later) === 'vers' && !/^(v|\w+=)4$/.test(later));
  return options.filter((option, index) => !options.slice(index + 1).some((later) => replaces(later, option)));
}
