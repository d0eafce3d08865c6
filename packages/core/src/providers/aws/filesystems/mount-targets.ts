import type { SecurityGroup } from '@aws-sdk/client-ec2';
import {
  CreateMountTargetCommand,
  DeleteMountTargetCommand,
  DescribeMountTargetSecurityGroupsCommand,
  type MountTargetDescription,
  paginateDescribeMountTargets,
} from '@aws-sdk/client-efs';
import type { Volume } from '../../../model/volume.ts';
import { awsCodeOf, tolerating } from '../errors.ts';
import { collect } from '../pages.ts';
import { until } from '../wait.ts';
import type { EfsJob, EfsSession } from './client.ts';

export type MountTarget = MountTargetDescription;

/** A file system's mount targets: those that Muster made for a cluster, and the rest. */
export interface SortedTargets {
  own: MountTarget[];
  others: MountTarget[];
}

export function describeTarget({ MountTargetId, SubnetId }: MountTarget): string {
  return `the mount target ${MountTargetId} in ${SubnetId}`;
}

export async function listTargets({ efs: client }: EfsSession, { id }: Volume): Promise<MountTarget[]> {
  const targets = collect(paginateDescribeMountTargets({ client }, { FileSystemId: id }), (page) =>
    page.MountTargets?.filter(({ LifeCycleState }) => LifeCycleState !== 'deleted'),
  );
  return (await tolerating(/^FileSystemNotFound$/, targets)) ?? [];
}

/** Waits until none is being made or deleted, since EFS tells the groups of neither, and until `isReached`. */
export function settledTargets(
  job: EfsJob,
  filesystem: Volume,
  isReached = (_: MountTarget[]) => true,
): Promise<MountTarget[]> {
  return until(job, `the mount targets of ${filesystem.name}`, async () => {
    const targets = await listTargets(job, filesystem);
    const isSettled = targets.every(({ LifeCycleState: state }) => state === 'available' || state === 'error');
    return isSettled && isReached(targets) && targets;
  });
}

export async function sortTargets(
  { efs }: EfsSession,
  targets: readonly MountTarget[],
  groups: readonly SecurityGroup[],
): Promise<SortedTargets> {
  const sorted: SortedTargets = { own: [], others: [] };
  for (const target of targets) {
    const command = new DescribeMountTargetSecurityGroupsCommand({ MountTargetId: target.MountTargetId });
    const reply = await tolerating(/^(MountTargetNotFound|IncorrectMountTargetState)$/, efs.send(command));
    const isOwn = groups.some(({ GroupId = '' }) => reply?.SecurityGroups?.includes(GroupId));
    sorted[isOwn ? 'own' : 'others'].push(target);
  }
  return sorted;
}

/** Does not wait for it. False if EFS does not serve the subnet's zone, as in a Local Zone. */
export async function beginTarget(job: EfsJob, filesystem: Volume, subnet: string, group: string): Promise<boolean> {
  const request = { FileSystemId: filesystem.id, SubnetId: subnet, SecurityGroups: [group] };
  const { isServed } = await until(job, `EFS to see ${subnet} and ${group}`, async () => {
    try {
      // A zone has one mount target at most, so the SDK's retry after a lost reply is refused.
      await tolerating(/^MountTargetConflict$/, job.efs.send(new CreateMountTargetCommand(request)));
      return { isServed: true };
    } catch (error) {
      if (awsCodeOf(error) === 'UnsupportedAvailabilityZone') return { isServed: false };
      // Either may be only seconds old.
      if (/^(SecurityGroup|Subnet)NotFound$/.test(awsCodeOf(error) ?? '')) return false;
      throw error;
    }
  });
  return isServed;
}

export async function deleteTargets(job: EfsJob, filesystem: Volume, targets: readonly MountTarget[]): Promise<void> {
  const ids = targets.map(({ MountTargetId }) => MountTargetId);
  for (const MountTargetId of ids) {
    job.watch.signal.throwIfAborted();
    await tolerating(/^MountTargetNotFound$/, job.efs.send(new DeleteMountTargetCommand({ MountTargetId })));
  }
  if (ids.length === 0) return;
  await settledTargets(job, filesystem, (left) => !left.some(({ MountTargetId }) => ids.includes(MountTargetId)));
}
