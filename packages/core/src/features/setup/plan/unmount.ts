import { isDeepStrictEqual } from 'node:util';
import { listed } from '../../../base/wording.ts';
import type { Facts } from '../../../engine/plan/facts.ts';
import { isMountedIn } from '../../../model/filesystem.ts';
import { takesSetup } from '../../../model/link.ts';
import { type Draft, hasStep } from '../../../model/plan.ts';
import type { Template } from '../../../model/template.ts';
import { isOwnVolume } from '../../../model/volume.ts';

/**
 * Begins an update with unmounting what it drops or changes, since a node hangs on a server that has gone. So does a
 * plan that `disconnects` what an earlier update has dropped.
 */
export function withUnmounting(draft: Draft, { cluster: before, inventory }: Facts, disconnects: boolean): Draft {
  if (!(hasStep(draft, 'update') || disconnects) || !before.readiness) return draft;
  const { template } = draft.cluster;
  // An earlier update may have recorded the template, and then failed here, or skipped this with --no-setup.
  const isLeftOver = inventory.volumes?.some(
    (volume) =>
      volume.shared?.connected &&
      isOwnVolume(volume, before) &&
      ![before.template, template].some(({ filesystems }) => filesystems?.some(({ name }) => name === volume.name)),
  );
  const pools = before.template.pools.flatMap(({ name }) => {
    const [old, wanted] = [mountedIn(before.template, name), mountedIn(template, name)];
    const staying = old
      .filter((one) => wanted.some((other) => isDeepStrictEqual(one, other)))
      .map(({ mount }) => mount);
    const dropped = old.flatMap(({ mount }) => (staying.includes(mount) ? [] : mount));
    return takesSetup(before.template, name) && (dropped.length > 0 || isLeftOver) ? { name, staying, dropped } : [];
  });
  if (pools.length === 0) return draft;
  const kept = pools.flatMap(({ name, staying }) => staying.map((path) => ({ pool: name, path })));
  return {
    ...draft,
    stages: [[{ kind: 'unmount', pools: pools.map(({ name }) => name), kept }], ...draft.stages],
    changes: [
      ...draft.changes,
      ...pools.flatMap(({ name, dropped }) =>
        dropped.length > 0 ? { effect: 'change' as const, subject: name, text: `unmount ${listed(dropped)}` } : [],
      ),
    ],
  };
}

/** As far as a node's mount goes. */
function mountedIn({ filesystems = [] }: Template, pool: string): { mount: string }[] {
  return filesystems
    .filter((filesystem) => isMountedIn(filesystem, pool))
    .map(({ pools: _, origin, ...rest }) => ({ ...rest, origin: origin.kind === 'managed' ? origin.kind : origin }));
}
