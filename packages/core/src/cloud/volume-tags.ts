import { printable } from '../base/wording.ts';
import type { VolumeChange } from '../model/volume-steps.ts';
import type { Backup, Volume } from '../model/volume.ts';
import { ownerTagKeys } from './tags.ts';

type Tags = Record<string, string>;

/** With the cluster's two tags, these say what a volume or a backup is. A root disk has no `key`. */
export const volumeTagKeys = {
  key: 'muster:volume',
  name: 'muster:volume-name',
  scratch: 'muster:scratch',
  description: 'muster:description',
  backupKey: 'muster:backup',
  backupName: 'muster:backup-name',
} as const;

export type VolumeLabels = Pick<
  Volume,
  'key' | 'name' | 'clusterId' | 'clusterName' | 'scratch' | 'description' | 'tags'
>;
export type BackupLabels = Pick<Backup, 'key' | 'name' | 'volumeKey' | 'volumeName' | 'clusterId' | 'clusterName'>;

export function withoutOwnTags(tags: Tags): Tags {
  return Object.fromEntries(Object.entries(tags).filter(([key]) => !/^muster:/i.test(key)));
}

/** Muster's and the user's. */
export function volumeTags({ key, name, clusterId, clusterName, scratch, description, tags }: VolumeLabels): Tags {
  return {
    ...tags,
    [ownerTagKeys.cluster]: clusterId,
    [ownerTagKeys.clusterName]: clusterName,
    [volumeTagKeys.key]: key,
    [volumeTagKeys.name]: name,
    ...(scratch && { [volumeTagKeys.scratch]: 'true' }),
    ...(description !== '' && { [volumeTagKeys.description]: description }),
  };
}

/** Null for what is none of Muster's data volumes. */
export function readVolumeTags(tags: Tags): VolumeLabels | null {
  const [key, clusterId] = [tags[volumeTagKeys.key], tags[ownerTagKeys.cluster]];
  if (!key || !clusterId) return null;
  return {
    key,
    clusterId,
    name: printable(tags[volumeTagKeys.name] ?? key),
    clusterName: printable(tags[ownerTagKeys.clusterName] ?? clusterId),
    scratch: tags[volumeTagKeys.scratch] === 'true',
    description: printable(tags[volumeTagKeys.description] ?? ''),
    tags: withoutOwnTags(tags),
  };
}

/** The tags to set, and with null those to remove, for the part of a change that tags hold. */
export function volumeTagEdits({
  name,
  description,
  tags,
  owner,
  scratch,
}: VolumeChange): Record<string, string | null> {
  return {
    ...tags,
    ...(name !== undefined && { [volumeTagKeys.name]: name }),
    ...(description !== undefined && { [volumeTagKeys.description]: description || null }),
    ...(owner && { [ownerTagKeys.cluster]: owner.id, [ownerTagKeys.clusterName]: owner.name }),
    // Set and not removed, so that one call makes it together with a new name or owner.
    ...(scratch === false && { [volumeTagKeys.scratch]: 'false' }),
  };
}

export function backupTags(volume: VolumeLabels, { key, name }: Pick<Backup, 'key' | 'name'>): Tags {
  return {
    ...volumeTags({ ...volume, scratch: false, description: '', tags: {} }),
    [volumeTagKeys.backupKey]: key,
    [volumeTagKeys.backupName]: name,
  };
}

/** Null for what is none of Muster's backups. */
export function readBackupTags(tags: Tags): BackupLabels | null {
  const [volume, key] = [readVolumeTags(tags), tags[volumeTagKeys.backupKey]];
  if (!volume || !key) return null;
  const { key: volumeKey, name: volumeName, clusterId, clusterName } = volume;
  return { key, name: printable(tags[volumeTagKeys.backupName] ?? key), volumeKey, volumeName, clusterId, clusterName };
}
