import { setTimeout } from 'node:timers/promises';
import { messageOf } from '../../base/errors.ts';
import { formatDuration } from '../../base/wording.ts';
import { imagingOf } from '../../engine/clouds.ts';
import type { Job } from '../../engine/runner/open-run.ts';
import type { StopReason, RunResult } from '../../engine/runner/run-result.ts';
import { runPlan } from '../../engine/runner/runner.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { NewImage } from '../../model/image.ts';
import { entriesAbout } from '../../model/journal.ts';
import type { Step } from '../../model/plan.ts';
import { sweepScratch } from './scratch.ts';

export const removalTimeoutMs = 1_800_000;

/** Runs a plan on an image. Its builder has a record only within this, and is taken down however the plan ends. */
export async function runImagePlan(job: Job): Promise<RunResult> {
  const dismiss = await job.guard?.();
  const result = await runWithBuilder(job);
  if (result.state === 'succeeded') dismiss?.();
  return result;
}

export async function runWithBuilder(job: Job): Promise<RunResult> {
  const { plan, store } = job;
  await sweepScratch(store);
  const earlier = await removeLeftBuilder(job);
  if (earlier !== null) return { state: 'failed', message: earlier };
  const capture = plan.stages.flat().find((step) => step.kind === 'captureImage');
  if (!capture) return runPlan(job);

  const { state, message } = await build(job, capture.image);
  const hadBuilder = (await store.clusters.get(plan.cluster.name)) !== null;
  const left = await removeLeftBuilder(job);
  if (left !== null) return { state: state === 'succeeded' ? 'partial' : state, message: `${message}\n${left}` };
  return { state, message: hadBuilder ? `${message}\nThe builder is removed.` : message };
}

/** Each attempt has a new builder, since nothing tells how far a script had got on an old one. */
async function build(job: Job, image: NewImage): Promise<RunResult> {
  const { plan, store, provider, clock } = job;
  const imaging = await imagingOf(provider, plan.cluster.cloud);
  const images = await imaging.list();
  const own = images.find(({ key }) => key === image.key);
  if (own?.state === 'ready') return { state: 'succeeded', message: plan.result };

  const cluster = { ...plan.cluster, id: job.newToken(), createdAt: clock.now(), lastOperation: plan.id };
  const clearing: Step[][] = own ? [[{ kind: 'removeImage', image, leftover: true }]] : [];
  await store.clusters.put(cluster.name, cluster);
  return runPlan({ ...job, cluster, history: [], plan: { ...plan, cluster, stages: [...clearing, ...plan.stages] } });
}

/** Returns what to tell the user if a builder is still there. No cancel or time-out of the operation stops it. */
export async function removeLeftBuilder(job: Job): Promise<string | null> {
  const { plan, store } = job;
  const cluster = await store.clusters.get(plan.cluster.name);
  if (!cluster) return null;
  if (cluster.builds === undefined) return `A cluster is named ${cluster.name}, which this image needs for itself.`;
  const late: StopReason = { state: 'failed', message: `its removal took over ${formatDuration(removalTimeoutMs)}.` };
  try {
    await job.flush();
    const { state, message } = await runPlan({
      ...job,
      cluster,
      history: entriesAbout(cluster, await store.entriesOf(cluster.lastOperation ?? plan.id)),
      stopRequested: setTimeout(removalTimeoutMs, late, { ref: false }),
      plan: { ...plan, cluster, image: undefined, stages: removalOf(cluster), destroys: true },
    });
    return state === 'succeeded' ? null : `${message}\n${tryingAgain(cluster)}`;
  } catch (error) {
    return `${cluster.name}: ${messageOf(error)}\n${tryingAgain(cluster)}`;
  }
}

function removalOf({ wanted }: Cluster): Step[][] {
  const removals = wanted.map(({ pool, number }): Step => ({
    kind: 'remove',
    pool,
    nodes: [{ pool, number, id: null }],
  }));
  return [removals, [{ kind: 'tearDown' }]];
}

function tryingAgain({ name }: Cluster): string {
  return `Muster goes on trying to remove this builder, and \`muster destroy ${name}\` does it too.`;
}
