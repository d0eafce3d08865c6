import { listed } from '../../../base/wording.ts';
import { describeErasure, type Effects } from '../../../model/effects.ts';
import { describeFailed, isDisposable } from '../../../model/failed-nodes.ts';
import { refsNamed } from '../../../model/names.ts';
import type { CheckLimits } from './limits.ts';

export function checkData({ erases, takes }: Effects, { plan, consent }: CheckLimits): string | null {
  const { cluster, command } = plan;
  const { name } = cluster;
  const unasked = erases.filter(
    ({ asked, everUsed, pool }) => !asked && everUsed && !isDisposable(cluster, pool ?? ''),
  );
  if (unasked.length > 0) {
    const disks = unasked.map((disk) => disk.name);
    return `${name}: ${describeFailed(name, refsNamed(cluster.template.pools, disks))}`;
  }

  // A data volume is only ever erased by a command or a flag that says so.
  const shared = erases.filter(({ kind, shared: held }) => kind !== 'volume' && held.length > 0);
  if (shared.length > 0 && !consent.eraseShared) {
    const losses = shared.map((erasure) => `${erasure.shared.join(' and ')}, on ${describeErasure(erasure)}`);
    const targets = new Set(shared.map((one) => `${name}/${one.kind === 'disk' ? one.name : one.pool}`));
    const isUncopied = shared.some(({ id }) => cluster.unmounted?.includes(id ?? ''));
    return (
      `${name}: this would erase ${listed(losses)}. Nothing was changed.\n` +
      (isUncopied ? `Its new volume is not mounted yet, and \`muster setup ${name}\` copies the data there. ` : '') +
      `To stop the node${targets.size > 1 ? 's' : ''} and keep that, run \`muster power off ${[...targets].join(' ')}\`. ` +
      `To erase it anyway, copy off what you need and run \`muster ${command} --erase-shared\`.`
    );
  }

  const foreign = takes.find(({ asked, owner }) => !asked && !owner.held);
  if (!foreign) return null;
  return (
    `${name}: the volume ${foreign.owner.name}/${foreign.name} was created by a cluster that was never in this store. Nothing was changed.\n` +
    `Plan again with \`muster ${command}\`, which leaves it alone, and take it with \`muster volume attach\` if it is yours.`
  );
}
