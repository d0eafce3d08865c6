import { nodeName } from '../../model/names.ts';
import type { StepOf } from '../../model/plan.ts';
import { machinesByName } from '../../model/view.ts';
import { census } from '../census.ts';
import { drive, type Driven } from '../drive.ts';
import type { Run } from '../run.ts';
import { Tally } from '../tally.ts';

export async function remove(run: Run, { pool, nodes }: StepOf<'remove'>): Promise<Tally> {
  const tally = new Tally(
    { name: `remove ${pool}`, shortfall: `${pool} nodes were not removed`, total: nodes.length, tolerated: null },
    run.record,
  );
  const machines = machinesByName(nodes.some((node) => node.id === null) ? await census(run) : []);
  const doomed: Driven[] = [];
  for (const node of nodes) {
    // A node that was missing at planning may have been launched just before, and have shown up since.
    const id = node.id ?? machines.get(nodeName(pool, node.number))?.id;
    if (id === undefined) tally.succeed();
    else doomed.push({ ...node, id });
  }
  await drive(run, 'remove', doomed, tally);
  return tally;
}
