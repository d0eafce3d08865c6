import { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { settledListing } from '../../../engine/runner/settled-listing.ts';
import { nodeName } from '../../../model/names.ts';
import { machinesByName } from '../../../model/node.ts';
import type { StepOf } from '../../../model/plan.ts';
import { sharedDataOf } from '../../../model/shared-data.ts';
import { depart } from '../../drain/index.ts';

export async function remove(run: Run, { pool, nodes, drain }: StepOf<'remove'>): Promise<ProgressCounter> {
  const counter = new ProgressCounter(
    { name: `remove ${pool}`, shortfall: `${pool} nodes were not removed`, total: nodes.length, tolerated: null },
    run.record,
  );
  const machines = machinesByName(nodes.some((node) => node.id === null) ? await settledListing(run) : []);
  // A node that was missing at planning may have been launched just before, and have shown up since.
  const isGuarded = !run.consent.eraseShared && sharedDataOf(run.cluster.template, pool).length > 0;
  const toDelete = nodes.flatMap((node) => {
    const id = node.id ?? machines.get(nodeName(pool, node.number))?.id ?? null;
    if (id === node.id || !isGuarded || run.erases.has(id)) return { ...node, id };
    counter.fail(
      node,
      'It was missing when this was planned, but has reappeared and holds shared data. Only --erase-shared removes it.',
    );
    return [];
  });
  for (const { id } of toDelete) if (id === null) counter.succeed();
  await depart(run, toDelete, { aim: 'remove', mode: drain, sink: counter });
  return counter;
}
