import type { Plan, Step } from '../../model/plan.ts';
import type { ProgressCounter } from './progress-counter.ts';
import { describeShortfall } from './run-result.ts';
import { askedTo, type Run } from './run.ts';
import { runStage } from './stage.ts';

/** A rebuild's stages from one on, as far as they bring the same nodes and their volumes back. */
export function restOfBatch({ stages }: Plan, index: number): Step[][] {
  const isPart = ({ kind }: Step, at: number): boolean =>
    ['discard', 'launch', 'equip'].includes(kind) || (kind === 'remove' && at === index);
  const end = stages.findIndex((stage, at) => at >= index && !stage.every((step) => isPart(step, at)));
  return stages.slice(index, end < 0 ? undefined : end);
}

/** A machine's removal cannot be undone, so a rebuild that is stopped still gives its node a new one. */
export async function finishBatch(run: Run, stages: readonly Step[][]): Promise<string | null> {
  const asked = askedTo(run, 'remove');
  const narrowed = stages.map((stage) =>
    stage.map((step) =>
      step.kind === 'remove'
        ? { ...step, drain: undefined, nodes: step.nodes.filter(({ id }) => asked.has(id)) }
        : step,
    ),
  );
  const [first] = narrowed.flat();
  if (!first || (first.kind === 'remove' && first.nodes.length === 0)) return null;
  run.record({ type: 'warning', message: 'Stopping after the nodes that were taken down have been started again.' });
  const counters: ProgressCounter[] = [];
  for (const stage of narrowed) await runStage(run, stage, counters);
  const short = counters.filter(({ failed }) => failed > 0);
  return short.length > 0
    ? short.flatMap((counter) => describeShortfall(run.cluster.name, counter)).join('\n')
    : 'The nodes that were taken down have new machines, with their volumes. They have not been set up yet.';
}
