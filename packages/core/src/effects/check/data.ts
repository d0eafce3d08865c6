import { describeErasure, type Effects } from '../../model/effects.ts';
import { describeFailed, isDisposable } from '../../model/failed-nodes.ts';
import { listed } from '../../model/wording.ts';
import type { Limits } from './limits.ts';

export function checkData({ erases, takes }: Effects, { plan, consent }: Limits): string | null {
  const { cluster, command } = plan;
  const { name } = cluster;
  const unasked = erases.filter(
    ({ asked, everUsed, pool }) => !asked && everUsed && !isDisposable(cluster, pool ?? ''),
  );
  if (unasked.length > 0) {
    const nodes = unasked.map((disk) => ({ pool: disk.pool ?? '', number: 0, name: disk.name }));
    return `${name}: ${describeFailed(name, nodes)}`;
  }

  // A data volume is only ever erased by a command or a flag that says so.
  const shared = erases.filter(({ kind, shared: held }) => kind !== 'volume' && held.length > 0);
  const [first] = shared;
  if (first && !consent.eraseShared) {
    const losses = shared.map((erasure) => `${erasure.shared.join(' and ')}, on ${describeErasure(erasure)}`);
    return (
      `${name}: this would erase ${listed(losses)}. Nothing was changed.\n` +
      `To stop the node and keep that, run \`muster power off ${name}/${first.kind === 'disk' ? first.name : first.pool}\`. ` +
      `To lose it, copy off what you need and run \`muster ${command} --erase-shared\`.`
    );
  }

  const foreign = takes.find(({ asked, owner }) => !asked && !owner.held);
  if (!foreign) return null;
  return (
    `${name}: the volume ${foreign.owner.name}/${foreign.name} was made by a cluster that this store has never had. Nothing was changed.\n` +
    `Plan again with \`muster ${command}\`, which leaves it alone, and take it with \`muster volume attach\` if it is yours.`
  );
}
