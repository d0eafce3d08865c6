import { allEnded } from '../abandon.ts';
import { lostNodes } from '../census.ts';
import type { Run } from '../run.ts';
import { Tally } from '../tally.ts';
import { launch } from './launch.ts';

/** Before pools are said to have their counts: reports the nodes that were lost meanwhile or, on a resume, replaces them. */
export async function recount(run: Run, pools: readonly string[]): Promise<Tally[]> {
  const lost = await lostNodes(run, pools);
  const resumed = run.history.filter(({ type }) => type === 'started').length > 1;
  const tallies = [...new Set(lost.map(({ pool }) => pool))].map(async (pool) => {
    const nodes = lost.filter((node) => node.pool === pool);
    if (resumed)
      return launch(run, { kind: 'launch', pool, numbers: nodes.map(({ number }) => number), required: null });
    const tally = new Tally(
      { name: `recount ${pool}`, shortfall: `${pool} nodes were lost meanwhile`, total: nodes.length, tolerated: null },
      run.record,
    );
    for (const node of nodes) tally.fail(node, 'The machine has failed, or was deleted from outside.');
    tally.flush();
    return tally;
  });
  return allEnded(tallies);
}
