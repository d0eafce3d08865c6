import { messageOf } from '../../../base/errors.ts';
import { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { drainOf } from '../../../model/drain.ts';
import type { Node } from '../../../model/node.ts';
import type { StepOf } from '../../../model/plan.ts';
import { noLongerDrained } from '../../drain/index.ts';
import { joinedEarly } from '../join/early.ts';
import { hostsAmong, ownNodes } from './own-nodes.ts';
import { runRecorded } from './recorded.ts';

const undoPatienceMs = 300_000;

/** After a power-on: runs `resume.yml`, and then lets work onto the nodes again. */
export async function wake(run: Run, { resume, undrain }: StepOf<'wake'>): Promise<ProgressCounter[]> {
  const nodes = await ownNodes(run);
  const running = (ids: string[]): Node[] => {
    const wanted = new Set<string | null>(ids);
    return hostsAmong(run.cluster, nodes).filter(({ id }) => wanted.has(id));
  };
  const fresh = running(resume).filter(({ id }) => !joinedEarly(run).has(id));
  const { counters, failure } =
    fresh.length > 0 ? await runRecorded(run, { occasion: 'resume', nodes, fresh }) : { counters: [], failure: null };
  if (failure !== null) return counters;
  return running(undrain).length > 0 ? [...counters, await putBack(run, nodes, running(undrain))] : counters;
}

/** The scheduler may be starting too, so it is given time, unless a node that it may run on is off. */
async function putBack(run: Run, nodes: readonly Node[], drained: readonly Node[]): Promise<ProgressCounter> {
  const { cluster, clock, signal, record } = run;
  const advice = `They are on, but accept no jobs. Once the scheduler runs, try \`muster power on ${cluster.name}\`.`;
  const goal = {
    name: 'put back to work',
    shortfall: 'nodes are still drained',
    total: drained.length,
    tolerated: null,
    advice,
  };
  const counter = new ProgressCounter(goal, record);
  const hopeless = nodes.some(({ pool, state }) => state === 'stopped' && !drainOf(cluster, pool));
  const deadline = clock.now() + (hopeless ? undoPatienceMs / 10 : undoPatienceMs);
  await run.connect(nodes, async ({ scheduler }) => {
    for (const pool of new Set(drained.map((node) => node.pool))) {
      const members = drained.filter((node) => node.pool === pool);
      const drain = drainOf(cluster, pool);
      let failure: string | null;
      do {
        failure = null;
        try {
          if (drain) await (await scheduler(drain)).undo(members);
        } catch (error) {
          failure = messageOf(error);
          await clock.sleep(2000, signal);
        }
      } while (failure !== null && clock.now() < deadline);
      if (failure === null) await noLongerDrained(run, members);
      for (const node of members) {
        if (failure === null) counter.succeed();
        else counter.fail(node, failure);
      }
      counter.flush();
    }
  });
  return counter;
}
