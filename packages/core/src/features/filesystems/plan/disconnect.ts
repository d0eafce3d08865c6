import { listed } from '../../../base/wording.ts';
import { withoutAlready } from '../../../engine/plan/result.ts';
import type { Change, Draft, Step } from '../../../model/plan.ts';
import { droppedFilesystems, isOwnVolume, type Volume, withSize } from '../../../model/volume.ts';

/** Removes the mount targets of a cluster that is destroyed, or those of the file systems that its template has lost. */
export function withDisconnections(draft: Draft, all: readonly Volume[], setsUp: boolean): Draft {
  const cluster = { ...draft.cluster, hasFilesystems: true as const };
  const { stages, changes, notes } = draft;
  if (draft.destroys) {
    const at = stages.findIndex((stage) => stage.some(({ kind }) => kind === 'discard' || kind === 'tearDown'));
    const connected = all.filter((volume) => isOwnVolume(volume, cluster) && volume.shared?.connected);
    return {
      ...draft,
      cluster,
      stages: stages.toSpliced(at, 0, [{ kind: 'disconnect', all: true }]),
      changes: [...changes, ...describeRemoval(connected)],
    };
  }
  const dropped = droppedFilesystems(cluster, all).filter(({ shared }) => shared?.connected);
  const [first] = dropped;
  if (!first) return draft;
  const names = listed(dropped.map(({ name }) => name));
  if (!setsUp) {
    const note = `Nodes may still have ${names} mounted, so the mount targets stay until an \`up\` without --no-setup.`;
    return { ...draft, cluster, notes: [...notes, note] };
  }
  const last: Step[] = [{ kind: 'disconnect', all: false }];
  return {
    ...draft,
    cluster,
    stages: [...stages, last],
    changes: [
      ...changes,
      ...describeRemoval(dropped),
      { effect: 'keep', subject: 'file systems', text: `keep the data of ${listed(dropped.map(withSize))}` },
    ],
    notes: [
      ...notes,
      `A file system that is kept is still billed. \`muster volume rm ${cluster.name}/${first.name}\` deletes it.`,
    ],
    result: withoutAlready(draft.result),
  };
}

function describeRemoval(filesystems: readonly Volume[]): Change[] {
  const text = `delete the mount targets of ${listed(filesystems.map(({ name }) => name))}`;
  return filesystems.length > 0 ? [{ effect: 'remove', subject: 'file systems', text }] : [];
}
