import { nodeName } from '../../model/names.ts';
import { machinesByName } from '../../model/node.ts';
import type { StepOf } from '../../model/plan.ts';
import { sharedDataOf } from '../../model/shared-data.ts';
import { census } from '../census.ts';
import type { Run } from '../run.ts';
import { Tally } from '../tally.ts';
import { depart } from './drain.ts';

export async function remove(run: Run, { pool, nodes, drain }: StepOf<'remove'>): Promise<Tally> {
  const tally = new Tally(
    { name: `remove ${pool}`, shortfall: `${pool} nodes were not removed`, total: nodes.length, tolerated: null },
    run.record,
  );
  const machines = machinesByName(nodes.some((node) => node.id === null) ? await census(run) : []);
  // A node that was missing at planning may have been launched just before, and have shown up since.
  const isGuarded = !run.consent.eraseShared && sharedDataOf(run.cluster.template, pool).length > 0;
  const doomed = nodes.flatMap((node) => {
    const id = node.id ?? machines.get(nodeName(pool, node.number))?.id ?? null;
    if (id === node.id || !isGuarded || run.erases.has(id)) return { ...node, id };
    tally.fail(
      node,
      'It was missing when this was planned, and has turned up with shared data. Only --erase-shared removes it.',
    );
    return [];
  });
  for (const { id } of doomed) if (id === null) tally.succeed();
  await depart(run, doomed, { aim: 'remove', mode: drain, score: tally });
  return tally;
}
