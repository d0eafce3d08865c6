import { get as getDisk } from '@azure/arm-compute/api/disks';
import { get as getVersion } from '@azure/arm-compute/api/galleryImageVersions';
import { listAll } from '@azure/arm-compute/api/virtualMachines';
import { printable } from '../../../base/wording.ts';
import { readImageTags, imageTagKeys } from '../../../cloud/image-tags.ts';
import type { Image } from '../../../model/image.ts';
import { phaseOf } from '../deployments.ts';
import { unlessMissing } from '../errors.ts';
import { isDeleting, listGroups, type NamedGroup } from '../groups.ts';
import { groupId, isSame, keyOf } from '../ids.ts';
import { collect } from '../pages.ts';
import type { AzureSession } from '../session.ts';
import { tagKeys, tagOf, tagsIn } from '../tags.ts';

/** Where an image's parts are, each as an SDK's call takes it. */
export interface ImageLocation {
  group: string;
  gallery: [string, string];
  definition: [string, string, string];
  version: [string, string, string, string];
  /** The one that an import fills. */
  disk: [string, string];
}

/**
 * Each image has a group and a gallery to itself, so that deleting one never races with making another. A gallery's
 * name must be unique in its subscription, and cannot hold a hyphen.
 */
export function locationOf(key: string): ImageLocation {
  const [group, gallery] = [`muster-image-${key}`, `muster_${key.replaceAll('-', '')}`];
  return {
    group,
    gallery: [group, gallery],
    definition: [group, gallery, 'image'],
    version: [group, gallery, 'image', '1.0.0'],
    disk: [group, 'upload'],
  };
}

export function definitionId({ settings }: AzureSession, key: string): string {
  const [group, gallery, name] = locationOf(key).definition;
  return keyOf(
    `${groupId(settings.subscription, group)}/providers/Microsoft.Compute/galleries/${gallery}/images/${name}`,
  );
}

const states = { working: 'unfinished', done: 'ready', failed: 'failed' } as const;

async function imageIn(session: AzureSession, group: NamedGroup): Promise<Image[]> {
  const labels = readImageTags(tagsIn(group));
  if (!labels || !isSame(group.location, session.settings.location)) return [];
  const home = locationOf(labels.key);
  // A group that someone has copied the tags to cannot have the name.
  if (!isSame(group.name, home.group)) return [];
  const [version, disk] = await Promise.all([
    unlessMissing(getVersion(session.arm, ...home.version)),
    unlessMissing(getDisk(session.arm, ...home.disk)),
  ]);
  const state = version && !isDeleting(group) ? states[phaseOf(version.provisioningState)] : 'unfinished';
  return [
    {
      ...labels,
      id: version ? `${definitionId(session, labels.key)}/versions/${home.version[3]}` : keyOf(group.id),
      // An import is not over while its disk is billed.
      state: state === 'ready' && disk ? 'unfinished' : state,
      sizeGb: version?.storageProfile?.osDiskImage?.sizeInGB ?? disk?.diskSizeGB ?? null,
      createdAt: Date.parse(tagOf(group, tagKeys.createdAt) ?? '') || 0,
    },
  ];
}

export async function listImages(session: AzureSession): Promise<Image[]> {
  const groups = await listGroups(session, imageTagKeys.key);
  const unique = new Map(groups.map((group) => [keyOf(group.name), group]));
  return (await Promise.all([...unique.values()].map((group) => imageIn(session, group)))).flat();
}

export async function usersOf(session: AzureSession, { key }: Image): Promise<string[]> {
  const definition = `${definitionId(session, key)}/`;
  const names = (await collect(listAll(session.arm)))
    .filter((vm) => `${keyOf(vm.storageProfile?.imageReference?.id)}/`.startsWith(definition))
    .flatMap((vm) => tagOf(vm, tagKeys.clusterName) ?? tagOf(vm, tagKeys.cluster) ?? []);
  return [...new Set(names.map((name) => printable(name)))].toSorted();
}
