import { randomUUID } from 'node:crypto';
import { MusterError } from '../../../base/errors.ts';
import { gigabytes } from '../../../cloud/config/values.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { valueOf } from '../../../engine/commands/line.ts';
import { findCluster } from '../../../engine/commands/lookup.ts';
import { offered } from '../../../engine/commands/results.ts';
import { tagEditsOf } from '../../../engine/commands/tag-edits.ts';
import { propose } from '../../../engine/plan/propose.ts';
import { managedOf } from '../../../model/filesystem.ts';
import { nodesOf } from '../../../model/node.ts';
import { withTagEdits } from '../../../model/tags.ts';
import { keysOf } from '../../../model/volume-steps.ts';
import { remaining } from '../../../model/volume.ts';
import { requireAwake, unable } from '../plan/volume-context.ts';
import { planCreate, planNothing } from '../plan/life.ts';
import { surveyVolumes } from '../survey.ts';
import { parseVolume, requireBackup, requireNode, requireVolumeName } from './lookup.ts';
import { volumeLine } from './offer.ts';

export const create: Handler = async (session, input) => {
  const { args, values } = input;
  const { cluster: owner, name } = parseVolume(args[0] ?? '');
  requireVolumeName(name);
  const [given, source, word] = [valueOf(input, 'size', gigabytes), values.get('from-backup'), values.get('node')];
  if (given === undefined && source === undefined) throw new MusterError('usage', 'Say how large, as in --size 100.');
  const cluster = findCluster(session, owner);
  if (managedOf(cluster.template).some((declared) => declared.name === name))
    throw new MusterError('usage', `${owner}/${name} is a file system of its template. Choose another name.`);
  const volumes = await session.clouds.volumes(cluster.cloud);
  if (source !== undefined && !volumes.traits.createsFromBackup)
    throw unable(cluster, 'make a new volume from a backup');

  const proposal = propose(session, cluster, volumeLine('volume create', input), async ({ inventory }) => {
    const volumeListing = await surveyVolumes(session, { cloud: cluster.cloud, backups: source !== undefined });
    for (const { kind, message } of volumeListing.errors) throw new MusterError(kind, message);
    const backup = source === undefined ? null : requireBackup(volumeListing.backups, source);
    const sizeGb = given ?? backup?.sizeGb ?? 0;
    if (backup && sizeGb < backup.sizeGb)
      throw new MusterError(
        'usage',
        `The backup ${backup.name} holds ${backup.sizeGb} GB. Give a --size of at least that.`,
      );
    const edit = {
      sizeGb,
      type: values.get('type') ?? null,
      description: values.get('description') ?? '',
      tags: withTagEdits({}, tagEditsOf(input)),
    };
    const sameName = volumeListing.volumes.find(({ item }) => item.clusterId === cluster.id && item.name === name);
    const isSame =
      sameName?.item.sizeGb === sizeGb &&
      !sameName.item.shared &&
      keysOf(
        remaining(sameName.item, { type: values.get('type'), description: values.get('description'), tags: edit.tags }),
      ).length === 0 &&
      (word ?? sameName.node?.name) === sameName.node?.name;
    if (isSame && !backup) return planNothing(cluster, `${owner}/${name} exists already, with ${sizeGb} GB.`);
    if (sameName)
      throw new MusterError(
        'usage',
        `${owner}/${name} exists, with ${sameName.item.sizeGb} GB. Change it with \`muster volume set\`, or choose another name.`,
      );

    await volumes.check(edit);
    const node = word === undefined ? null : requireNode(cluster, nodesOf(cluster, inventory.machines), word);
    requireAwake({ cluster, traits: volumes.traits }, node ? [node] : []);
    const zone = await volumes.zoneOf(cluster, node?.pool ?? cluster.template.pools[0]?.name ?? '');
    const spec = {
      ...edit,
      zone: zone === null ? null : (node?.zone ?? zone),
      scratch: false,
      fromBackup: backup?.key ?? null,
    };
    return planCreate(cluster, { key: randomUUID(), name }, spec, { backup, node });
  });
  return offered(await proposal);
};
