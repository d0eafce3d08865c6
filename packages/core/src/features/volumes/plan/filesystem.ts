import { MusterError } from '../../../base/errors.ts';
import type { VolumeTraits } from '../../../cloud/volumes.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { managedOf } from '../../../model/filesystem.ts';
import type { VolumeChange } from '../../../model/volume-steps.ts';
import { declarationOf, type Volume } from '../../../model/volume.ts';
import { definitionOf } from '../../../providers/registry.ts';

// What the volume commands do differently for a shared file system.

const changes: VolumeTraits['changes'] = ['sizeGb', 'name', 'description', 'tags', 'owner'];

export const filesystemTraits: VolumeTraits = { changes, online: changes, backups: 'none', createsFromBackup: false };

const mounting = "A template's `filesystems` says which pools mount it, and how.";
const copying = "Use the cloud's own backups, or copy the files.";
const advice = {
  attach: `${mounting} To give a kept one to a cluster, name only that cluster.`,
  detach: mounting,
  'back up': copying,
  restore: copying,
  'make read-only': mounting,
  'change the type of': 'Declare a new one of that type, and copy the files.',
  resize: 'It grows with its data.',
};

/** Does nothing for an ordinary volume. */
export function refuseForFilesystem({ shared, clusterName, name }: Volume, deed: keyof typeof advice): void {
  if (shared)
    throw new MusterError(
      'refused',
      `Muster cannot ${deed} ${clusterName}/${name}, which is a file system. ${advice[deed]}`,
    );
}

export function requireChangeable(
  cluster: Cluster,
  volume: Volume,
  { type, readOnly, sizeGb, name }: VolumeChange,
): void {
  if (!volume.shared) return;
  if (type !== undefined) refuseForFilesystem(volume, 'change the type of');
  if (readOnly !== undefined) refuseForFilesystem(volume, 'make read-only');
  const usual = definitionOf(cluster.cloud.provider).billing?.usualFilesystem?.({ sizeGb: null, type: volume.type });
  if (sizeGb !== undefined && usual?.sizeGb === null) refuseForFilesystem(volume, 'resize');
  if (declarationOf(name ?? volume.name, cluster))
    throw new MusterError(
      'refused',
      `${name ?? volume.name} is the name of a node's volume in ${cluster.name}. Give the file system another with \`muster volume set --name\`.`,
    );
  if (name !== undefined && name !== volume.name && volume.clusterId === cluster.id) requireUndeclared(cluster, volume);
}

/** What is left to do once a cluster has been given one. */
export function adviseOnMounting({ name: cluster, template }: Cluster, name: string): string {
  return managedOf(template).some((declared) => declared.name === name)
    ? `\`muster up ${cluster}\` then mounts it.`
    : `To mount it, add \`${name}\` to the \`filesystems\` of the template ${template.name}, and run \`muster up ${cluster} --update\`.`;
}

/** Before it is deleted. */
export function requireUnmounted(cluster: Cluster, volume: Volume): void {
  if (!volume.shared?.connected) return;
  requireUndeclared(cluster, volume);
  const fix =
    cluster.lastOperation === null && cluster.adoptedFrom === 'machines'
      ? "Remove them with the cloud's own tools first."
      : `\`muster up ${cluster.name}\` removes those in its network.`;
  throw new MusterError(
    'refused',
    `The file system ${volume.clusterName}/${volume.name} still has mount targets. ${fix}`,
  );
}

function requireUndeclared({ name: cluster, template }: Cluster, { name }: Volume): void {
  if (managedOf(template).some((declared) => declared.name === name))
    throw new MusterError(
      'refused',
      `${cluster} mounts the file system ${name}. Take it out of the template's \`filesystems\` and run \`muster up ${cluster} --update\` first.`,
    );
}
