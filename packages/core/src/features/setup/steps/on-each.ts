import pLimit from 'p-limit';
import { messageOf } from '../../../base/errors.ts';
import { type Goal, ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import type { Run } from '../../../engine/runner/run.ts';
import type { Node } from '../../../model/node.ts';
import { TaskFailure } from '../join/script.ts';
import { adviceOnSetup } from './await-nodes.ts';
import { nothing, type SetupResult } from './playbook.ts';

const nodesAtOnce = 16;

/** With no `advice`, a failure advises `resume`. */
export async function onEach(
  run: Run,
  verb: string,
  nodes: Node[],
  work: (node: Node) => Promise<void>,
  { advice }: Pick<Goal, 'advice'> = { advice: adviceOnSetup(run.cluster) },
): Promise<SetupResult> {
  if (nodes.length === 0) return nothing;
  const goal = {
    name: `${verb} ${[...new Set(nodes.map(({ pool }) => pool))].join(', ')}`,
    shortfall: `nodes failed to ${verb}`,
    total: nodes.length,
    tolerated: 0,
    ...(advice && { advice }),
  };
  const counter = new ProgressCounter(goal, run.record);
  let failure: string | null = null;
  await pLimit(nodesAtOnce).map(nodes, async (node) => {
    try {
      await work(node);
      counter.succeed();
    } catch (error) {
      if (run.signal.aborted) return;
      counter.fail(node, messageOf(error));
      failure ??= `on ${node.name}${error instanceof TaskFailure ? `, at "${error.task}"` : ''}`;
    }
    counter.flush();
  });
  run.signal.throwIfAborted();
  return { ...nothing, counters: [counter], failure };
}
