import pLimit from 'p-limit';
import { unlessAborted } from '../../../base/promises.ts';
import type { Job } from '../../../engine/runner/open-run.ts';
import type { RunResult, StopReason } from '../../../engine/runner/run-result.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { runPlan } from '../../../engine/runner/runner.ts';
import type { Step } from '../../../model/plan.ts';
import type { PoolImage } from '../schemas.ts';
import { removeBuilderOf, type RunningBuild, startBuild } from './builder-job.ts';
import { buildsOf, poolImagesOf } from './builder.ts';
import { describeMissing } from './missing.ts';
import { useImage } from './use.ts';

/**
 * Runs a cluster's plan with its builds beside it. Only a launch in a pool waits for that pool's build, and if the
 * build fails the pool starts from its base.
 */
export async function runWithPrebuilds(job: Job): Promise<RunResult> {
  const { plan, store } = job;
  const builds = buildsOf(plan);
  const dismiss = builds.length > 0 ? await job.guard?.() : undefined;
  let abandon = (): void => undefined;
  const abandoned = new Promise<StopReason>((resolve) => {
    abandon = () => resolve({ state: 'cancelled', message: 'stopped, since the operation has ended.' });
  });
  const stopRequested = Promise.race([job.stopRequested, abandoned]);
  const running = new Map(builds.map((build) => [build.pool, startBuild({ ...job, stopRequested }, build)]));

  const images = poolImagesOf(plan);
  const isUsed = new Map<string, boolean>();
  // Each change of the record starts from the one before it.
  const inTurn = pLimit(1);
  const awaitImage = async (run: Run, image: PoolImage, until: keyof RunningBuild): Promise<void> => {
    const build = running.get(image.pool);
    if (build) await unlessAborted(build[until], run.signal);
    await inTurn(async () => isUsed.has(image.pool) || isUsed.set(image.pool, await useImage(run, image)));
  };
  const beforeStep = async (run: Run, step: Step): Promise<void> => {
    if (step.kind === 'retirePrebuilt' || step.kind === 'destroyPrebuilt') await removeBuilderOf(job, step.image);
    for (const image of images) {
      if (step.kind === 'launch' && step.pool === image.pool) await awaitImage(run, image, 'captured');
      if (step.kind === 'prebuild') await awaitImage(run, image, 'ended');
    }
  };
  const result = await runPlan({ ...job, hooks: [...job.hooks, { beforeStep }] }).finally(abandon);

  const ends = await Promise.all(images.map(async ({ pool }) => running.get(pool)?.ended));
  const left = await Promise.all(builds.map(({ cluster }) => store.clusters.get(cluster.name)));
  const areRemoved = left.every((record) => record === null);
  if (areRemoved) dismiss?.();
  // A build that was cancelled with its operation would only repeat that one's message.
  const isRepeated = (end: RunResult | undefined): boolean =>
    areRemoved && result.state === 'cancelled' && end?.state === 'cancelled';
  const outcomes = images.map((image, index) =>
    outcomeOf(job, image, isRepeated(ends[index]) ? undefined : ends[index], isUsed.get(image.pool)),
  );
  const isShort = result.state === 'succeeded' && outcomes.some(({ isDone }) => !isDone);
  return {
    state: isShort ? 'partial' : result.state,
    message: [result.message, ...outcomes.flatMap(({ lines }) => lines)].join('\n'),
  };
}

/** `isUsed` is undefined if the operation ended before it came to the image. */
function outcomeOf(
  { cluster }: Job,
  { pool, image }: PoolImage,
  build: RunResult | undefined,
  isUsed: boolean | undefined,
): { isDone: boolean; lines: string[] } {
  const faults = build && build.state !== 'succeeded' ? [build.message] : [];
  const outcome = isUsed
    ? `New nodes of ${pool} start from the prebuilt image ${image.name}.`
    : describeMissing(cluster, pool);
  return { isDone: isUsed === true && faults.length === 0, lines: [...faults, outcome] };
}
