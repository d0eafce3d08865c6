import * as shares from '@azure/arm-storage/api/fileShares';
import * as accounts from '@azure/arm-storage/api/storageAccounts';
import { MusterError } from '../../../base/errors.ts';
import { listed, printable } from '../../../base/wording.ts';
import type { NewFilesystem } from '../../../cloud/filesystems.ts';
import { notManaged } from '../../../cloud/ownership.ts';
import { volumeTagEdits, volumeTags } from '../../../cloud/volume-tags.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { VolumeChange } from '../../../model/volume-steps.ts';
import type { Volume } from '../../../model/volume.ts';
import { unlessMissing } from '../errors.ts';
import { readGroup } from '../groups.ts';
import { groupId, isSame, keyOf, placeOf } from '../ids.ts';
import { volumeGroupName } from '../names.ts';
import { complete } from '../operations.ts';
import { collect } from '../pages.ts';
import { requireUsableTags, retag } from '../retag.ts';
import { mostVolumeTags } from '../tag-rules.ts';
import { tagKeys, withCloudTags } from '../tags.ts';
import { check } from '../volumes/check.ts';
import { volumeGroupsOf } from '../volumes/groups.ts';
import { type AzureJob, until } from '../wait.ts';
import { accountKind, accountProperties } from './account-settings.ts';
import {
  accountNameOf,
  accountType,
  endpointsOf,
  listAccountIds,
  type OwnAccount,
  pendingSizeOf,
  readAccount,
  settledAccount,
  shareName,
  toVolume,
} from './accounts.ts';
import { faultOfSize, faultOfType, shareTypeOf, usualFilesystem } from './check.ts';
import { despiteContention } from './contention.ts';

type FilesystemRef = Pick<Volume, 'id' | 'key' | 'name'>;

const mostNamed = 5;

function refuse(message: string): never {
  throw new MusterError('invalid', message);
}

function requireSize(sizeGb: number | null): void {
  const fault = faultOfSize(sizeGb);
  if (fault) refuse(fault);
}

export async function requireAccount(job: AzureJob, filesystem: FilesystemRef): Promise<OwnAccount> {
  const account = await settledAccount(job, filesystem);
  if (!account) throw notManaged(`The storage account of ${filesystem.name} is gone or`);
  return account;
}

/** Makes the share if a crash left the account without it. One that was deleted later is never replaced by an empty one. */
export async function requireShare(job: AzureJob, filesystem: FilesystemRef): Promise<OwnAccount> {
  const { session, signal } = job;
  return despiteContention(job, async () => {
    const account = await requireAccount(job, filesystem);
    const shareQuota = pendingSizeOf(account);
    if (shareQuota === undefined) {
      if (account.share) return account;
      throw new MusterError(
        'conflict',
        `The share of ${filesystem.name} is missing from the storage account ${account.name}. Undelete it in the Azure portal, or delete the rest with \`muster volume rm\`.`,
      );
    }
    // Setup runs as root, and has to make folders there.
    const wanted = { shareQuota, enabledProtocols: 'NFS', rootSquash: 'NoRootSquash' };
    const share = account.share ?? (await shares.create(session.arm, ...placeOf(account.id), shareName, wanted));
    await retag(session, account, { [tagKeys.pendingShare]: null }, signal);
    return { ...(await requireAccount(job, filesystem)), share: { shareQuota, ...share } };
  });
}

export async function create(job: AzureJob, cluster: Cluster, desired: NewFilesystem): Promise<Volume> {
  const { session } = job;
  if (!shareTypeOf(desired.type)) refuse(faultOfType(desired.type ?? ''));
  requireSize(desired.sizeGb);
  const name = accountNameOf(desired.key);
  const listedId = async (): Promise<string | undefined> =>
    (await listAccountIds(session)).find((id) => isSame(placeOf(id)[1], name));
  const group = groupId(session.settings.subscription, volumeGroupName(cluster));
  const filesystem = { ...desired, id: (await listedId()) ?? `${group}/providers/${accountType}/${name}` };
  if (!(await settledAccount(job, filesystem)))
    await volumeGroupsOf(session).filling(job, cluster, (made) => makeAccount(job, cluster, made, desired));
  const account = await requireShare(job, filesystem);
  await until(job, `Azure to list the file system ${desired.name}`, listedId);
  return toVolume(account);
}

async function makeAccount(job: AzureJob, cluster: Cluster, groupName: string, desired: NewFilesystem): Promise<void> {
  const { key, name, sizeGb, type } = { ...desired, ...usualFilesystem(desired) };
  const { session, signal } = job;
  const { arm, settings } = session;
  const group = await readGroup(session, groupName);
  if (group) await retag(session, group, { [tagKeys.filesystems]: 'true' }, signal);
  const owner = { clusterId: cluster.id, clusterName: cluster.name };
  const tags = withCloudTags(settings, {
    ...volumeTags({ ...owner, key, name, scratch: false, description: '', tags: {} }),
    [tagKeys.pendingShare]: String(sizeGb),
  });
  const body = { kind: accountKind, sku: { name: type }, ...accountProperties, location: settings.location, tags };
  const place = [groupName, accountNameOf(key)] as const;
  await despiteContention(job, async () => {
    // A PUT would replace the tags and settings of one that is there.
    if (await unlessMissing(accounts.getProperties(arm, ...place))) return;
    await complete(session, (options) => accounts.create(arm, ...place, body, options), signal);
  });
}

export async function change(job: AzureJob, filesystem: Volume, desired: VolumeChange): Promise<void> {
  const { session, signal } = job;
  const { sizeGb, type, readOnly, description, tags = {} } = desired;
  const account = await requireAccount(job, filesystem);
  const present = toVolume(account);
  if (readOnly)
    refuse("Azure cannot make a file system read-only. Give it `read_only: true` in the cluster's template.");
  if (type !== undefined && !isSame(type, present.type ?? ''))
    refuse(`Muster does not change the type of a file system on Azure. Make another, and copy ${present.name} to it.`);
  check(session.settings, { description });
  requireUsableTags(present.tags, tags, mostVolumeTags);
  if (sizeGb !== undefined && sizeGb > present.sizeGb) {
    requireSize(sizeGb);
    await requireShare(job, filesystem);
    await shares.update(session.arm, ...placeOf(account.id), shareName, { shareQuota: sizeGb });
  }
  await despiteContention(job, () => retag(session, account, volumeTagEdits(desired), signal));
}

/** The account's deletion takes its share in one call, and leaves no soft-deleted share to be billed. */
export async function remove(job: AzureJob, filesystem: Volume): Promise<void> {
  const { session } = job;
  const account = await settledAccount(job, filesystem);
  if (account) {
    await requireUnused(job, account);
    await despiteContention(job, () => unlessMissing(accounts.$delete(session.arm, ...placeOf(account.id))));
    await until(job, `the deletion of ${filesystem.name}`, async () => !(await readAccount(session, account.id)));
  } else if (await unlessMissing(accounts.getProperties(session.arm, ...placeOf(filesystem.id)))) {
    throw notManaged(`The storage account of ${filesystem.name}`);
  }
  await volumeGroupsOf(session).tidy(job, placeOf(filesystem.id)[0]);
}

async function requireUnused({ session }: AzureJob, account: OwnAccount): Promise<void> {
  const { name } = account.labels;
  const endpoints = endpointsOf(account);
  if (endpoints.length > 0)
    throw new MusterError(
      'conflict',
      `${name} is connected to ${printable(listed(endpoints, mostNamed))}. Take it out of its cluster's template, or delete that private endpoint, then try again.`,
    );
  const all = await collect(shares.list(session.arm, ...placeOf(account.id)));
  const others = all.map((share) => keyOf(share.name)).filter((other) => other !== shareName);
  if (others.length > 0)
    throw new MusterError(
      'conflict',
      `The storage account ${account.name} of ${name} also holds the share ${printable(listed(others, mostNamed))}, which Muster did not make. Delete that, then try again.`,
    );
}
