import { listByResourceGroup as listDisks } from '@azure/arm-compute/api/disks';
import { listByResourceGroup as listSnapshots } from '@azure/arm-compute/api/snapshots';
import { $delete, createOrUpdate } from '@azure/arm-resources/api/resourceGroups';
import pLimit from 'p-limit';
import { MusterError } from '../../../base/errors.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { ArmError, hadNoEffect, unlessMissing } from '../errors.ts';
import { findGroupByTag, listGroups, listOtherKinds, readGroup, settledGroup } from '../groups.ts';
import { isSame, keyOf } from '../ids.ts';
import { volumeGroupName } from '../names.ts';
import { complete } from '../operations.ts';
import { collectInGroup } from '../pages.ts';
import { seesAllIn } from '../permissions.ts';
import type { AzureSession } from '../session.ts';
import { tagKeys, tagOf, withCloudTags } from '../tags.ts';
import type { AzureJob } from '../wait.ts';

/**
 * Volumes and file systems outlive their cluster's group, so they have one of their own. Deleting a group takes all that is in it, so no
 * two clusters make volumes in the same one, and none is deleted while this process is putting something there.
 */
export class VolumeGroups {
  readonly #inTurn = pLimit(1);
  readonly #fillers = new Map<string, number>();

  /** Does work that puts something in the cluster's group, which is made for it and does not stay if the work fails. */
  async filling<T>(job: AzureJob, cluster: Cluster, work: (group: string) => Promise<T>): Promise<T> {
    const name = volumeGroupName(cluster);
    const count = (step: number): unknown =>
      this.#fillers.set(keyOf(name), (this.#fillers.get(keyOf(name)) ?? 0) + step);
    count(1);
    try {
      return await this.#inTurn(() => ensureGroup(job, cluster, name))
        .then(() => work(name))
        .finally(() => count(-1));
    } catch (error) {
      // After a request that may yet take effect, the group must stay.
      if (error instanceof ArmError && hadNoEffect(error)) await this.tidy(job, name).catch(() => undefined);
      throw error;
    }
  }

  /** Deletes a group for volumes, if it is empty. */
  tidy(job: AzureJob, name: string): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#fillers.get(keyOf(name))) await deleteIfEmpty(job, name);
    });
  }
}

// A capability is opened for each step, and steps may overlap.
const groupsOf = new WeakMap<AzureSession, VolumeGroups>();

export function volumeGroupsOf(session: AzureSession): VolumeGroups {
  const groups = groupsOf.get(session) ?? new VolumeGroups();
  groupsOf.set(session, groups);
  return groups;
}

async function ensureGroup(job: AzureJob, cluster: Cluster, name: string): Promise<void> {
  const { session } = job;
  const group = await settledGroup(job, name);
  const tags = withCloudTags(session.settings, { [tagKeys.volumesOf]: cluster.id });
  if (!group) await createOrUpdate(session.arm, name, { location: session.settings.location, tags });
  else if (tagOf(group, tagKeys.volumesOf) !== cluster.id) {
    throw new MusterError(
      'conflict',
      `The resource group ${name} exists and does not belong to ${cluster.name}, so it was left alone. If it does, tag it ${tagKeys.volumesOf}=${cluster.id}.`,
    );
  }
}

async function deleteIfEmpty({ session, signal }: AzureJob, name: string): Promise<void> {
  const { arm } = session;
  const group = await readGroup(session, name);
  if (!group || tagOf(group, tagKeys.volumesOf) === undefined) return;
  // Disks first: a snapshot is made only beside a disk, so none can appear after a listing that shows no disk.
  if ((await collectInGroup(listDisks(arm, name))).length > 0) return;
  if ((await collectInGroup(listSnapshots(arm, name))).length > 0) return;
  const asked = ['Microsoft.Compute/disks', 'Microsoft.Compute/snapshots'];
  if (tagOf(group, tagKeys.filesystems) !== undefined) {
    const { accountType, holdsAccounts } = await import('../filesystems/accounts.ts');
    if (await holdsAccounts(session, name)) return;
    asked.push(accountType);
  }
  if ((await listOtherKinds(session, name, asked)).length > 0) return;
  if (!(await seesAllIn(session, name))) return;
  await unlessMissing(complete(session, (options) => $delete(arm, name, options), signal));
}

/** Deletes the empty groups that a crash has left: the cluster's own, and those of clusters that are gone. */
export async function sweepVolumeGroups(
  session: AzureSession,
  cluster: Cluster,
  { signal }: NetworkWatch,
): Promise<void> {
  const job = { session, signal };
  const groups = await listGroups(session, tagKeys.volumesOf);
  for (const group of groups.filter(({ location }) => isSame(location, session.settings.location))) {
    const owner = tagOf(group, tagKeys.volumesOf) ?? '';
    if (owner === cluster.id) await deleteIfEmpty(job, group.name);
    // Another's may be locked, or beyond these credentials, and that is no failure of this cluster's.
    else if (!(await findGroupByTag(session, owner))) await deleteIfEmpty(job, group.name).catch(() => undefined);
  }
}
