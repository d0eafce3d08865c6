import { list as listResources } from '@azure/arm-resources/api/resources';
import { get as getShare } from '@azure/arm-storage/api/fileShares';
import { getProperties, listByResourceGroup } from '@azure/arm-storage/api/storageAccounts';
import type { FileShare, StorageAccount } from '@azure/arm-storage/models';
import { printable } from '../../../base/wording.ts';
import { readVolumeTags, type VolumeLabels } from '../../../cloud/volume-tags.ts';
import type { Volume } from '../../../model/volume.ts';
import { unlessMissing } from '../errors.ts';
import { isIdOf, isSame, keyOf, parseId, placeOf } from '../ids.ts';
import { digest } from '../names.ts';
import { collect, collectInGroup } from '../pages.ts';
import type { AzureSession } from '../session.ts';
import { tagKeys, tagOf, tagsIn } from '../tags.ts';
import { type AzureJob, isBusy, until } from '../wait.ts';
import { smallestShareGb } from './check.ts';

export const accountType = 'Microsoft.Storage/storageAccounts';
export const shareName = 'files';

/** A storage account that holds one of Muster's file systems, as its one share. */
export type OwnAccount = StorageAccount & { id: string; labels: VolumeLabels; share: FileShare | undefined };

/** An account's name is unique in all of Azure, and has at most 24 letters and digits. */
export function accountNameOf(key: string): string {
  return `muster${digest(key, 18)}`;
}

/** Undefined if there is no such account, or it is not Muster's. */
export async function readAccount({ arm }: AzureSession, id: string): Promise<OwnAccount | undefined> {
  if (!isIdOf(accountType, id) || !isSame(parseId(id)?.subscription, arm.subscriptionId)) return undefined;
  const account = await unlessMissing(getProperties(arm, ...placeOf(id)));
  const labels = account && readVolumeTags(tagsIn(account));
  // A copy that someone makes may carry the tags, but it cannot have the name.
  if (!labels || !isSame(account.name, accountNameOf(labels.key))) return undefined;
  const share = isBusy(account) ? undefined : await unlessMissing(getShare(arm, ...placeOf(id), shareName));
  return { ...account, id: keyOf(id), labels, share };
}

/** As `readAccount`, once no operation on it is under way. */
export function settledAccount(
  job: AzureJob,
  { id, key, name }: Pick<Volume, 'id' | 'key' | 'name'>,
): Promise<OwnAccount | null> {
  return until(job, `the work on the file system ${name}`, async () => {
    const account = await readAccount(job.session, id);
    return account?.labels.key === key ? !isBusy(account) && account : null;
  });
}

/** Storage allows a subscription 100 listings in five minutes, which a dashboard would use up. So ARM's own is read. */
export async function listAccountIds({ arm, settings }: AzureSession): Promise<string[]> {
  const all = await collect(listResources(arm, { filter: `resourceType eq '${accountType}'` }));
  const likely = all.filter(
    ({ name, location }) => /^muster[\da-f]{18}$/i.test(name ?? '') && isSame(location, settings.location),
  );
  return [...new Set(likely.map(({ id }) => keyOf(id)))];
}

export async function listFilesystems(session: AzureSession): Promise<Volume[]> {
  const accounts = await Promise.all((await listAccountIds(session)).map((id) => readAccount(session, id)));
  return accounts.flatMap((account) => (account ? toVolume(account) : []));
}

/** By Storage's own listing, which does not lag. */
export async function holdsAccounts({ arm }: AzureSession, group: string): Promise<boolean> {
  return (await collectInGroup(listByResourceGroup(arm, group))).length > 0;
}

/** The ids of the private endpoints that lead to it, whoever made them. */
export function endpointsOf({ privateEndpointConnections = [] }: StorageAccount): string[] {
  return privateEndpointConnections
    .filter(({ privateLinkServiceConnectionState: state }) => !/^(rejected|disconnected)$/i.test(state?.status ?? ''))
    .map(({ privateEndpoint, id }) => keyOf(privateEndpoint?.id ?? id));
}

/** The size that its share is to have, until that has been made. */
export function pendingSizeOf(account: StorageAccount): number | undefined {
  const text = tagOf(account, tagKeys.pendingShare);
  return text === undefined ? undefined : Math.trunc(Number(text)) || smallestShareGb;
}

export function toVolume(account: OwnAccount): Volume {
  const { id, labels, share, sku, creationTime } = account;
  const pendingGb = pendingSizeOf(account);
  const state = stateOf(account);
  return {
    ...labels,
    id,
    state,
    reason: state === 'failed' ? `Its share is missing from the storage account ${placeOf(id)[1]}` : null,
    sizeGb: share?.shareQuota ?? pendingGb ?? 1,
    type: sku ? printable(sku.name) : null,
    zone: null,
    machineId: null,
    device: null,
    paths: [],
    readOnly: false,
    createdAt: creationTime?.getTime() ?? 0,
    shared: { connected: endpointsOf(account).length > 0 },
  };
}

function stateOf(account: OwnAccount): Volume['state'] {
  if (isSame(account.provisioningState, 'Deleting')) return 'deleting';
  if (pendingSizeOf(account) !== undefined) return 'creating';
  if (isBusy(account)) return 'changing';
  return account.share ? 'available' : 'failed';
}
