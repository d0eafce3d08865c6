import type { Cluster } from './cluster.ts';
import type { Filesystem } from './filesystem.ts';
import type { Inventory } from './inventory.ts';
import { hasStep, type Plan } from './plan.ts';
import { droppedFilesystems, filesystemNamed, sharedStateOf, type Volume } from './volume.ts';

export interface FilesystemView extends Pick<Filesystem, 'name' | 'pools' | 'readOnly'> {
  /** Null for one that the template has dropped. */
  mount: string | null;
  /** Of one that Muster makes. It is `kept` once the template has dropped it. */
  state: ReturnType<typeof sharedStateOf> | 'kept' | 'missing' | 'unknown' | null;
  type: string | null;
  sizeGb: number | null;
  /** An NFS export, or the last part of the cloud's id. */
  source: string | null;
}

const faults: Partial<Record<NonNullable<FilesystemView['state']>, string>> = {
  missing: 'missing',
  failed: 'failed',
  creating: 'unfinished',
  available: 'not connected',
};

/** Why the nodes cannot mount those that they should, in a cluster on which no operation runs. */
export function faultsOf(filesystems: readonly FilesystemView[]): string[] {
  return filesystems.flatMap(({ name, state }) =>
    state && faults[state] ? `file system ${name} ${faults[state]}` : [],
  );
}

export function viewFilesystems(cluster: Cluster, inventory: Inventory | null, running: Plan | null): FilesystemView[] {
  const all = inventory?.volumes ?? [];
  const absent = running && hasStep(running, 'connect') ? 'creating' : 'missing';
  const facts = ({ type, sizeGb, id }: Volume): Pick<FilesystemView, 'type' | 'sizeGb' | 'source'> => ({
    type,
    sizeGb,
    source: id.split('/').at(-1) ?? id,
  });
  const declared = (cluster.template.filesystems ?? []).map(({ options: _, origin, ...rest }): FilesystemView => {
    const unlisted = { ...rest, state: null, type: origin.kind, sizeGb: null };
    if (origin.kind === 'nfs') return { ...unlisted, source: `${origin.server}:${origin.path}` };
    if (origin.kind === 'lustre') return { ...unlisted, source: origin.id };
    const found = filesystemNamed(cluster, rest.name, all);
    if (found) return { ...rest, state: sharedStateOf(found), ...facts(found) };
    return { ...unlisted, state: inventory?.volumes ? absent : 'unknown', type: origin.type, source: null };
  });
  const unmounted = { mount: null, pools: [], readOnly: false, state: 'kept' as const };
  return [
    ...declared,
    ...droppedFilesystems(cluster, all).map((one) => ({ name: one.name, ...unmounted, ...facts(one) })),
  ];
}
