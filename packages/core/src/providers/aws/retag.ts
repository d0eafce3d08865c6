import { CreateTagsCommand, DeleteTagsCommand, type Tag } from '@aws-sdk/client-ec2';
import { MusterError } from '../../base/errors.ts';
import { printable } from '../../base/wording.ts';
import type { TagEdits } from '../../model/cluster.ts';
import { withTagEdits } from '../../model/tags.ts';
import type { AwsSession } from './session.ts';
import { faultOfTag, tagOf, toTagList } from './tags.ts';

/** Throws unless AWS would take all of these as a user's tags. */
export function requireFitTags(tags: Record<string, string>, most: number): void {
  const entries = Object.entries(tags);
  if (entries.length > most)
    throw new MusterError(
      'invalid',
      `AWS allows ${most} tags here, and there would be ${entries.length}. Remove some.`,
    );
  for (const [key, value] of entries) {
    const fault = faultOfTag(key, value);
    if (fault) throw new MusterError('invalid', `The tag ${printable(key)} cannot be set. ${fault}`);
  }
}

/** The edits that the tags do not show yet. */
export function outstanding(tags: readonly Tag[] | undefined, edits: TagEdits): TagEdits {
  return Object.fromEntries(Object.entries(edits).filter(([key, value]) => (tagOf(tags, key) ?? null) !== value));
}

export function showsAll(tags: readonly Tag[] | undefined, edits: TagEdits): boolean {
  return Object.keys(outstanding(tags, edits)).length === 0;
}

/** Removes first, to make room among the 50 that a resource may have. */
export async function retag({ ec2 }: AwsSession, id: string, edits: TagEdits): Promise<void> {
  const dropped = Object.keys(edits).flatMap((Key) => (edits[Key] === null ? [{ Key }] : []));
  const set = toTagList(withTagEdits({}, edits));
  // With an empty list, EC2 would delete every tag.
  if (dropped.length > 0) await ec2.send(new DeleteTagsCommand({ Resources: [id], Tags: dropped }));
  if (set.length > 0) await ec2.send(new CreateTagsCommand({ Resources: [id], Tags: set }));
}
