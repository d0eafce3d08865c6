import { MusterError } from '../base/errors.ts';
import type { Cluster, NodeRef } from './cluster.ts';
import { managedOf } from './filesystem.ts';
import type { Machine } from './inventory.ts';
import { nodeName, numberIn } from './names.ts';
import type { PoolVolume } from './template.ts';
import type { VolumeChange } from './volume-steps.ts';

/** A data volume as its cloud reports it. Its tags tell all of this that the cloud does not. */
export interface Volume {
  id: string;
  /** A UUID that it is given when it is made, and keeps through a restore, a new name and a new owner. */
  key: string;
  clusterId: string;
  clusterName: string;
  name: string;
  /** `changing` is any change in progress, such as growing, attaching or detaching. */
  state: 'creating' | 'available' | 'attached' | 'changing' | 'deleting' | 'failed';
  reason: string | null;
  sizeGb: number;
  type: string | null;
  zone: string | null;
  /** As `Machine.id`. The machine need not be Muster's. */
  machineId: string | null;
  /** The cloud's word for where it is attached, such as `/dev/sdf` or a LUN, which `attach` takes back. */
  device: string | null;
  /** Where that machine's Linux may show it, the surest first. None may be a path that another disk could have. */
  paths: string[];
  readOnly: boolean;
  /** Its tag. Only `isScratch` says whether it may be deleted with its node. */
  scratch: boolean;
  description: string;
  /** The user's own. */
  tags: Record<string, string>;
  createdAt: number;
  /** It is a shared file system. `connected` says whether it has any mount target. */
  shared?: { connected: boolean };
}

export interface Backup {
  id: string;
  key: string;
  name: string;
  /** Of the volume, as it was when the backup was made. */
  volumeKey: string;
  volumeName: string;
  clusterId: string;
  clusterName: string;
  state: 'creating' | 'ready' | 'failed';
  sizeGb: number;
  createdAt: number;
}

export function isOwnVolume({ clusterId, state }: Volume, cluster: Pick<Cluster, 'id'>): boolean {
  return clusterId === cluster.id && state !== 'deleting';
}

/** The name of the volume that a pool declares, for one of its nodes. It does not follow a node's new name. */
export function declaredName({ pool, number }: NodeRef, name: string): string {
  return `${nodeName(pool, number)}-${name}`;
}

/** The reverse of `declaredName`. */
export function declarationOf(name: string, { template }: Pick<Cluster, 'template'>): PoolVolume | undefined {
  return template.pools
    .flatMap(({ name: pool, volumes = [] }) =>
      volumes.filter(
        ({ name: suffix }) => name.endsWith(`-${suffix}`) && numberIn(pool, name.slice(0, -suffix.length - 1)) !== null,
      ),
    )
    .at(0);
}

/**
 * Whether a volume is deleted with its node, unasked. It must be tagged as scratch, be declared so now, and be on no
 * machine but its own node's. A tag alone proves nothing: it may date from before an edit, a new name or a move.
 */
export function isScratch(
  volume: Volume,
  cluster: Pick<Cluster, 'id' | 'template'>,
  machines: readonly Machine[],
): boolean {
  const { name, scratch, clusterId, machineId } = volume;
  const declared = scratch && !volume.shared && clusterId === cluster.id ? declarationOf(name, cluster) : undefined;
  if (!declared?.scratch) return false;
  if (machineId === null) return true;
  const holder = machines.find(({ id }) => id === machineId);
  return holder?.clusterId === cluster.id && declaredName(holder, declared.name) === name;
}

/** The cluster's data volumes that are still tagged as scratch, and whose tags can be changed now. */
export function withStaleScratchTag(
  cluster: Cluster,
  volumes: readonly Volume[],
  machines: readonly Machine[],
): Volume[] {
  return volumes.filter(
    (volume) =>
      volume.scratch &&
      volume.clusterId === cluster.id &&
      (volume.state === 'available' || volume.state === 'attached') &&
      !isScratch(volume, cluster, machines),
  );
}

/** Whether a listing of the cluster must ask for volumes too. Most clusters have none, and need no right to list them. */
export function mayHaveVolumes(cluster: Cluster): boolean {
  const { hasVolumes, adoptedFrom, template } = cluster;
  const declares = template.pools.some(({ volumes }) => volumes);
  return hasVolumes === true || adoptedFrom !== undefined || declares || mayHaveFilesystems(cluster);
}

/** Whether that listing must ask for file systems too, which takes rights of its own. */
export function mayHaveFilesystems({ hasFilesystems, template }: Cluster): boolean {
  return hasFilesystems === true || managedOf(template).length > 0;
}

export function filesystemNamed(
  cluster: Pick<Cluster, 'id'>,
  name: string,
  all: readonly Volume[],
): Volume | undefined {
  return all.find((volume) => volume.shared && volume.name === name && isOwnVolume(volume, cluster));
}

/** Those of its own that its template no longer has. */
export function droppedFilesystems(cluster: Cluster, all: readonly Volume[]): Volume[] {
  const declared = new Set(managedOf(cluster.template).map(({ name }) => name));
  return all.filter((volume) => volume.shared && isOwnVolume(volume, cluster) && !declared.has(volume.name));
}

/** As people are told it: a file system is connected where a disk would be attached. */
export function sharedStateOf({ state, shared }: Volume): Volume['state'] | 'connected' {
  return shared?.connected && (state === 'available' || state === 'attached') ? 'connected' : state;
}

/** `data (100 GB)`, or `data (a file system of 100 GB)`. */
export function withSize({ name, sizeGb, shared }: Volume): string {
  return `${name} (${shared ? 'a file system of ' : ''}${sizeGb} GB)`;
}

/** The part of a change that a volume does not show yet. */
export function remaining(
  volume: Volume,
  { sizeGb, type, readOnly, name, description, tags = {}, owner, scratch }: VolumeChange,
): VolumeChange {
  const edits = Object.entries(tags).filter(([key, value]) => (volume.tags[key] ?? null) !== value);
  return {
    ...(sizeGb !== undefined && sizeGb > volume.sizeGb && { sizeGb }),
    ...(type !== undefined && type.toLowerCase() !== volume.type?.toLowerCase() && { type }),
    ...(readOnly !== undefined && readOnly !== volume.readOnly && { readOnly }),
    ...(name !== undefined && name !== volume.name && { name }),
    ...(description !== undefined && description !== volume.description && { description }),
    ...(edits.length > 0 && { tags: Object.fromEntries(edits) }),
    ...(owner && owner.id !== volume.clusterId && { owner }),
    ...(scratch === false && volume.scratch && { scratch }),
  };
}

export function requireZone(
  { clusterName, name, zone }: Pick<Volume, 'clusterName' | 'name' | 'zone'>,
  needed: string | null,
  node: string,
): void {
  if (zone === null || needed === null || zone === needed) return;
  throw new MusterError(
    'refused',
    `${clusterName}/${name} is in the zone ${zone}, and ${node} in ${needed}. Choose a node or a pool's \`zone\` in ${zone}, or make a copy there from a backup.`,
  );
}
