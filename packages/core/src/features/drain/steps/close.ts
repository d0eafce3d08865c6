import { messageOf } from '../../../base/errors.ts';
import { grouped } from '../../../base/grouping.ts';
import { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { settledListing } from '../../../engine/runner/settled-listing.ts';
import { drainOf, mayHaveWork } from '../../../model/drain.ts';
import { nodesOf } from '../../../model/node.ts';
import type { StepOf } from '../../../model/plan.ts';
import { noteDrained } from './departure.ts';
import { depart } from './drain.ts';

export async function close(run: Run, { nodes, waits }: StepOf<'close'>): Promise<ProgressCounter> {
  const [name, shortfall] = waits ? ['drain', 'nodes did not drain'] : ['stop new jobs', 'nodes may still accept jobs'];
  const counter = new ProgressCounter({ name, shortfall, total: nodes.length, tolerated: null }, run.record);
  if (waits) await depart(run, nodes, { aim: 'stay', mode: 'wait', closes: true, sink: counter });
  else await closeAtOnce(run, nodes, counter);
  counter.flush();
  return counter;
}

async function closeAtOnce(run: Run, subjects: StepOf<'close'>['nodes'], counter: ProgressCounter): Promise<void> {
  const all = nodesOf(run.cluster, await settledListing(run));
  await run.connect(all, async ({ scheduler }) => {
    for (const [pool, members] of grouped(subjects, (node) => node.pool)) {
      const ids = new Set(members.map(({ id }) => id));
      const working = all.filter((node) => ids.has(node.id) && mayHaveWork(node));
      const drain = drainOf(run.cluster, pool);
      await noteDrained(run, working, true);
      try {
        if (drain) await (await scheduler(drain)).begin(working);
        members.forEach(() => counter.succeed());
      } catch (error) {
        run.signal.throwIfAborted();
        for (const node of members) counter.fail(node, messageOf(error));
      }
    }
  });
}
