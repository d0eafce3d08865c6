import { MusterError, toFault } from '../base/errors.ts';
import { printable } from '../base/wording.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Outcome } from './contract.ts';

// Muster changes a resource only if its tag holds the UUID of the cluster or stack that asks. A provider reads the tag,
// and the check is made here. `subject` starts a sentence, such as `VM 12`.

type ResourceOwner = Pick<Cluster, 'id' | 'name'>;

/** Returns the resource. Throws if there is none, or if `ownerOf` does not give the owner's UUID for it. */
export function requireOwned<T>(
  owner: ResourceOwner,
  subject: string,
  resource: T | null | undefined,
  ownerOf: (resource: T) => string | undefined,
): T {
  if (resource && ownerOf(resource) === owner.id) return resource;
  throw notOwned(owner, subject);
}

/** As `requireOwned`, for calls that answer with outcomes. Undefined if `ownerId` is the owner's. */
export function rejectUnlessOwned(
  owner: ResourceOwner,
  subject: string,
  ownerId: string | undefined,
): Outcome | undefined {
  return ownerId === owner.id ? undefined : rejectNotOwned(owner, subject);
}

export function rejectNotOwned(owner: ResourceOwner, subject: string): Outcome {
  return { status: 'rejected', fault: toFault(notOwned(owner, subject)) };
}

/** A machine can be adopted if it has no owner's tag, or has this cluster's already. */
export function requireAdoptable(
  cluster: ResourceOwner,
  subject: string,
  tagged: { id: string | undefined; name: string | undefined },
): void {
  if (tagged.id === undefined || tagged.id === cluster.id) return;
  const other = tagged.name === undefined ? tagged.id : `${tagged.name}, ${tagged.id}`;
  throw new MusterError(
    'conflict',
    printable(`${subject} belongs to another cluster or stack (${other}), so it was left alone.`),
  );
}

/** For a volume, backup or image, which outlives its cluster and so is known by tags of its own. */
export function notManaged(subject: string): MusterError {
  return new MusterError('invalid', `${subject} does not carry Muster's tags, so it was left alone.`);
}

function notOwned({ name }: ResourceOwner, subject: string): MusterError {
  return new MusterError('invalid', printable(`${subject} does not belong to ${name}, so it was left alone.`));
}
