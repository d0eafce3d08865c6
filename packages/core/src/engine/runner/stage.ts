import { allEnded } from '../../base/promises.ts';
import type { Step } from '../../model/plan.ts';
import { stepDefinition } from '../hooks.ts';
import type { ProgressCounter } from './progress-counter.ts';
import type { Run } from './run.ts';

/** Runs a stage's steps side by side. Each adds to `counters` as it ends, even if another throws. */
export async function runStage(run: Run, stage: readonly Step[], counters: ProgressCounter[]): Promise<void> {
  await allEnded(
    stage.map(async (step) => {
      for (const { beforeStep } of run.hooks) if (beforeStep) await beforeStep(run, step);
      counters.push(...[(await stepDefinition(run.hooks, step).run(run, step)) ?? []].flat());
    }),
  );
}
