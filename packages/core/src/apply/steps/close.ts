import { messageOf } from '../../base/errors.ts';
import { grouped } from '../../base/grouping.ts';
import { nodesOf } from '../../model/node.ts';
import type { StepOf } from '../../model/plan.ts';
import { mayHaveWork } from '../../plan/draining.ts';
import { drainOf } from '../../setup/drain/policy.ts';
import { census } from '../census.ts';
import type { Run } from '../run.ts';
import { Tally } from '../tally.ts';
import { noteDrained } from './departure.ts';
import { depart } from './drain.ts';

export async function close(run: Run, { nodes, waits }: StepOf<'close'>): Promise<Tally> {
  const [name, shortfall] = waits ? ['drain', 'nodes did not drain'] : ['close the queue', 'nodes may still take work'];
  const tally = new Tally({ name, shortfall, total: nodes.length, tolerated: null }, run.record);
  if (waits) await depart(run, nodes, { aim: 'stay', mode: 'wait', closes: true, score: tally });
  else await closeAtOnce(run, nodes, tally);
  tally.flush();
  return tally;
}

async function closeAtOnce(run: Run, subjects: StepOf<'close'>['nodes'], tally: Tally): Promise<void> {
  const all = nodesOf(run.cluster, await census(run));
  await run.connect(all, async ({ scheduler }) => {
    for (const [pool, members] of grouped(subjects, (node) => node.pool)) {
      const ids = new Set(members.map(({ id }) => id));
      const working = all.filter((node) => ids.has(node.id) && mayHaveWork(node));
      const drain = drainOf(run.cluster, pool);
      noteDrained(run, working, true);
      try {
        if (drain) await (await scheduler(drain)).begin(working);
        members.forEach(() => tally.succeed());
      } catch (error) {
        run.signal.throwIfAborted();
        for (const node of members) tally.fail(node, messageOf(error));
      }
    }
  });
}
