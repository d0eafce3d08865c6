import { MusterError } from '../../../base/errors.ts';
import { listed } from '../../../base/wording.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Volume } from '../../../model/volume.ts';
import type { EfsJob } from './client.ts';
import { settled } from './lifecycle.ts';
import { findFilesystem, requireFilesystem } from './listing.ts';
import {
  beginTarget,
  deleteTargets,
  describeTarget,
  type MountTarget,
  settledTargets,
  sortTargets,
} from './mount-targets.ts';
import { findPlaces, type TargetPlaces } from './places.ts';
import { deleteTargetGroups, ensureTargetGroup, findTargetGroups } from './security-group.ts';

const hasFailed = ({ LifeCycleState }: MountTarget): boolean => LifeCycleState === 'error';
const isIn = (targets: readonly MountTarget[], zone: string): boolean =>
  targets.some(({ AvailabilityZoneName }) => AvailabilityZoneName === zone);

export async function connect(job: EfsJob, cluster: Cluster, filesystem: Volume): Promise<void> {
  const [{ volume }, places] = await Promise.all([requireFilesystem(job, filesystem), findPlaces(job, cluster)]);
  if (volume.state !== 'available') await settled(job, volume);
  const [targets, groups] = await Promise.all([settledTargets(job, volume), findTargetGroups(job, cluster, volume)]);
  const { own, others } = await sortTargets(job, targets, groups);
  requireRoom(cluster, volume, places, others);

  const group = await ensureTargetGroup(job, cluster, volume, places);
  await deleteTargets(job, volume, own.filter(hasFailed));
  const working = own.filter((target) => !hasFailed(target));
  const begun: string[] = [];
  for (const [zone, subnet] of places.subnets) {
    if (isIn(working, zone)) continue;
    const isTaken = isIn(others, zone);
    if (!isTaken && (await beginTarget(job, volume, subnet, group))) begun.push(zone);
    else {
      const cause = isTaken
        ? `${volume.name} has a mount target in ${zone} that is not Muster's`
        : `EFS does not serve ${zone}`;
      job.watch.warn?.(`${cause}, so nodes there mount ${volume.name} from another zone. AWS bills that traffic.`);
    }
  }
  if (begun.length > 0) await awaitTargets(job, volume, begun);
  else if (working.length === 0)
    throw new MusterError(
      'conflict',
      `${volume.name} can have no mount target in ${listed([...places.subnets.keys()])}. Give a pool of ${cluster.name} another zone.`,
    );
}

/** All of a file system's mount targets lie in one VPC, and each in a zone of its own. */
function requireRoom(cluster: Cluster, { name, id }: Volume, places: TargetPlaces, others: MountTarget[]): void {
  const isElsewhere = others.some(({ VpcId }) => VpcId !== places.vpc);
  if (!isElsewhere && [...places.subnets.keys()].some((zone) => !isIn(others, zone))) return;
  throw new MusterError(
    'conflict',
    `${name} (${id}) cannot be connected to ${cluster.name}, as it has ${listed(others.map(describeTarget))}, which Muster did not make for this cluster. ` +
      'Destroy the cluster that uses it, or delete that in the AWS console.',
  );
}

async function awaitTargets(job: EfsJob, filesystem: Volume, zones: readonly string[]): Promise<void> {
  const report = (phase: 'working' | 'done', status: string): void => {
    const event = { at: job.clock.now(), type: 'AWS::EFS::MountTarget', status, phase, reason: null };
    for (const zone of zones) job.watch.report({ ...event, resource: `${filesystem.name} in ${zone}` });
  };
  report('working', 'creating');
  const targets = await settledTargets(job, filesystem, (all) => zones.every((zone) => isIn(all, zone)));
  const failed = targets.filter((target) => hasFailed(target) && zones.includes(target.AvailabilityZoneName ?? ''));
  if (failed.length > 0)
    throw new MusterError(
      'conflict',
      `EFS failed to make ${listed(failed.map(describeTarget))} for ${filesystem.name}, and gives no reason. Try again.`,
    );
  report('done', 'available');
}

export async function disconnect(job: EfsJob, cluster: Cluster, filesystem: Volume): Promise<void> {
  const groups = await findTargetGroups(job, cluster, filesystem);
  if (groups.length === 0) return;
  const found = await findFilesystem(job, filesystem);
  if (found) {
    const { own } = await sortTargets(job, await settledTargets(job, found.volume), groups);
    await deleteTargets(job, found.volume, own);
  }
  await deleteTargetGroups(job, groups);
}
