import { DeleteSnapshotCommand, DeregisterImageCommand } from '@aws-sdk/client-ec2';
import { printable } from '../../../base/wording.ts';
import type { Image } from '../../../model/image.ts';
import { tolerating } from '../errors.ts';
import { describeInstances, toMachine } from '../machines.ts';
import type { AwsSession } from '../session.ts';
import { tagKeys } from '../tags.ts';
import { type AwsJob, until } from '../wait.ts';
import { listAmis, listSnapshots, withKey } from './listing.ts';

export async function usersOf(session: AwsSession, { key }: Image): Promise<string[]> {
  const ids = (await listAmis(session, withKey(key))).flatMap(({ ImageId }) => ImageId ?? []);
  if (ids.length === 0) return [];
  const instances = await describeInstances(session, [
    { Name: 'image-id', Values: ids },
    { Name: 'tag-key', Values: [tagKeys.cluster] },
  ]);
  const users = instances.map(toMachine).filter(({ state }) => state !== 'gone' && state !== 'deleting');
  return [...new Set(users.map(({ clusterName, clusterId }) => printable(clusterName ?? clusterId)))].toSorted();
}

/** Goes by the key's tag alone, so that an id cannot lead it to someone else's image. */
export async function remove(job: AwsJob, { key, name }: Image): Promise<void> {
  job.watch.signal.throwIfAborted();
  for (const { ImageId } of await listAmis(job, withKey(key)))
    await tolerating(/^InvalidAMIID\.(NotFound|Unavailable)$/, job.ec2.send(new DeregisterImageCommand({ ImageId })));
  await until(job, `the image ${name} to be deregistered`, async () =>
    (await listAmis(job, withKey(key))).every(({ State }) => State === 'deregistered'),
  );
  await until(job, `the snapshots of ${name} to be deleted`, async () => (await deleteSnapshots(job, key)) === 0);
}

/** Gives how many it found. One can count as in use for a moment after its AMI has gone. */
export async function deleteSnapshots(job: AwsJob, key: string, spared?: string): Promise<number> {
  const toDelete = (await listSnapshots(job, withKey(key))).filter(({ SnapshotId }) => SnapshotId !== spared);
  for (const { SnapshotId } of toDelete)
    await tolerating(/^InvalidSnapshot\.(NotFound|InUse)$/, job.ec2.send(new DeleteSnapshotCommand({ SnapshotId })));
  return toDelete.length;
}
