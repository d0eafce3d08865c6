import { messageOf, MusterError } from '../../../base/errors.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { settledListing } from '../../../engine/runner/settled-listing.ts';
import { nodesOf } from '../../../model/node.ts';
import { type Attachment, whereIs } from '../../../model/volume-steps.ts';
import type { Volume } from '../../../model/volume.ts';
import { rootCommand } from '../../../ssh/as-root.ts';

// By its disk, so that a partition of it is found too.
const unmounting = `for path; do
  [ -b "$path" ] || continue
  parts=$(lsblk -nrpo NAME "$path") || exit
  for part in $parts; do
    if findmnt -nS "$part" >/dev/null; then umount -A "$part" || exit; fi
  done
  exit 0
done
echo 'It shows no such disk, so it may be mounted under another name.' >&2
exit 1`;

export async function unmount(run: Run, { name, paths }: Volume, from: Attachment): Promise<void> {
  const failure = await asRoot(run, from, ['sh', '-c', unmounting, 'sh', ...paths]);
  if (failure !== null)
    throw new MusterError(
      'conflict',
      `${whereIs(from)} could not unmount ${name}: ${failure}\nStop the processes that use it. Or unmount it yourself, and add --force.`,
    );
}

export async function remount(run: Run, attachment: Attachment): Promise<void> {
  const failure = await asRoot(run, attachment, ['sh', '-c', 'udevadm settle 2>/dev/null; mount -a']);
  if (failure !== null)
    run.record({ type: 'warning', message: `${whereIs(attachment)} could not mount it again: ${failure}` });
}

/** Returns why it failed, or null. A node that is not running has nothing mounted. */
async function asRoot(run: Run, { machineId }: Attachment, words: string[]): Promise<string | null> {
  const nodes = nodesOf(run.cluster, await settledListing(run));
  const node = nodes.find(({ id, state }) => id === machineId && state === 'running');
  if (!node) return null;
  const command = rootCommand(words);
  return run
    .connect(nodes, async ({ reach }) => (await reach()).run(node, command, { signal: run.signal }))
    .then(({ code, stderr }) => (code === 0 ? null : stderr.trim() || `it ended with ${code}.`), messageOf);
}
