import * as disks from '@azure/arm-compute/api/disks';
import * as galleries from '@azure/arm-compute/api/galleries';
import { $delete } from '@azure/arm-resources/api/resourceGroups';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import { imageTagKeys } from '../../../cloud/image-tags.ts';
import type { Image } from '../../../model/image.ts';
import { unlessMissing } from '../errors.ts';
import { described } from '../group-cleanup.ts';
import { listOtherKinds, removeOwnTags, settledGroup } from '../groups.ts';
import { isSame } from '../ids.ts';
import { complete, deleteWithRetries } from '../operations.ts';
import { collectInGroup } from '../pages.ts';
import { lacksReadAccess, seesAllIn } from '../permissions.ts';
import { tagOf } from '../tags.ts';
import { type AzureJob, until } from '../wait.ts';
import { deleteDefinition, deleteVersion, isPublished } from './gallery.ts';
import { listImages, locationOf } from './listing.ts';
import { deleteDisk } from './upload-disk.ts';

/** Deletes the parts one by one, and the group only once it is empty: its deletion takes all that is in it. */
export async function remove(job: AzureJob, image: Image, watch: NetworkWatch): Promise<void> {
  const { session, signal } = job;
  const { arm } = session;
  const home = locationOf(image.key);
  const group = await settledGroup(job, home.group);
  if (!group || tagOf(group, imageTagKeys.key) !== image.key || !isSame(group.location, session.settings.location))
    return;
  // Azure deletes neither a version nor its source while it is copying.
  await isPublished(job, image);
  await deleteVersion(job, image);
  await deleteDisk(job, image);
  await deleteDefinition(job, image);
  await deleteWithRetries(session, (options) => galleries.$delete(arm, ...home.gallery, options), signal);

  const others = [
    ...(await collectInGroup(disks.listByResourceGroup(arm, home.group))),
    ...(await collectInGroup(galleries.listByResourceGroup(arm, home.group))),
    ...(await listOtherKinds(session, home.group, ['Microsoft.Compute/disks', 'Microsoft.Compute/galleries'])),
  ];
  if (others.length === 0 && (await seesAllIn(session, home.group))) {
    await unlessMissing(complete(session, (options) => $delete(arm, home.group, options), signal));
  } else {
    const cause = others.length > 0 ? `it holds what Muster did not make: ${described(others)}` : lacksReadAccess;
    watch.warn?.(`${image.name} is deleted. The resource group ${home.group} stays, as ${cause}.`);
    await removeOwnTags(session, group);
  }
  await until(job, `the deletion of ${image.name}`, async () =>
    (await listImages(session)).every(({ key }) => key !== image.key),
  );
}
