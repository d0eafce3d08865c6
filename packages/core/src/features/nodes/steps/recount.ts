import { allEnded } from '../../../base/promises.ts';
import { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import { isResumed, type Run } from '../../../engine/runner/run.ts';
import { lostNodes } from '../../../engine/runner/settled-listing.ts';
import type { NodeRef } from '../../../model/cluster.ts';
import { adviceOnFailed } from '../../../model/failed-nodes.ts';
import { placeOf } from '../../../model/names.ts';
import { machinesByName } from '../../../model/node.ts';
import { launch } from './launch.ts';

/** Before pools are said to have their counts: reports the nodes that were lost meanwhile or, on a resume, replaces them. */
export async function recount(run: Run, pools: readonly string[]): Promise<ProgressCounter[]> {
  const lost = await lostNodes(run, pools);
  const machines = machinesByName(lost.length > 0 ? await run.poller.current() : []);
  const counters = [...new Set(lost.map(({ pool }) => pool))].map(async (pool) => {
    const nodes = lost.filter((node) => node.pool === pool);
    const failed = nodes.filter((node) => machines.get(placeOf(node))?.state === 'failed');
    const isKept = (node: NodeRef): boolean => !run.erases.has(machines.get(placeOf(node))?.id ?? '');
    if (isResumed(run) && !(failed.length === nodes.length && failed.every(isKept)))
      return launch(run, { kind: 'launch', pool, numbers: nodes.map(({ number }) => number), required: null });
    // A node that had failed before does not undo the rest of the work.
    const tolerated = failed.length === nodes.length ? nodes.length : null;
    const advice = failed.length > 0 ? adviceOnFailed(run.cluster.name, failed) : undefined;
    const counter = new ProgressCounter(
      {
        name: `recount ${pool}`,
        shortfall: `${pool} nodes ${tolerated === null ? 'were lost during the operation' : 'have failed'}`,
        total: nodes.length,
        tolerated,
        ...(advice && { advice }),
      },
      run.record,
    );
    for (const node of nodes)
      counter.fail(
        node,
        failed.includes(node)
          ? 'The machine has failed, and is kept with its disk.'
          : 'The machine was deleted outside Muster.',
      );
    counter.flush();
    return counter;
  });
  return allEnded(counters);
}
