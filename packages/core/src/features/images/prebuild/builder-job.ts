import { messageOf, MusterError } from '../../../base/errors.ts';
import type { Job } from '../../../engine/runner/open-run.ts';
import type { RunResult } from '../../../engine/runner/run-result.ts';
import type { Run } from '../../../engine/runner/run.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Entry } from '../../../model/journal.ts';
import type { Draft, Step } from '../../../model/plan.ts';
import { planBuild } from '../plan/builder.ts';
import { removalTimeoutMs, removeLeftBuilder, runWithBuilder } from '../run-plan.ts';
import type { Prebuilt } from '../schemas.ts';
import { type Build, builderNameOf, roles } from './builder.ts';

// A builder is a cluster of its own, with its own record and lock, whose work goes into the journal of another's operation.

const lockPollMs = 500;

export interface RunningBuild {
  /** Resolves once the image is there, or the build has ended without it. */
  captured: Promise<unknown>;
  /** Resolves once the builder's removal has ended too. */
  ended: Promise<RunResult>;
}

export function startBuild(job: Job, build: Build): RunningBuild {
  let onCaptured = (): void => undefined;
  const captured = new Promise<void>((resolve) => (onCaptured = resolve));
  const afterStage = async (_: Run, stage: readonly Step[]): Promise<void> => {
    if (stage.some(({ kind }) => kind === 'captureImage')) onCaptured();
  };
  const ended = runBuild({ ...job, hooks: [...job.hooks, { afterStage }] }, build);
  return { captured: Promise.race([captured, ended]), ended };
}

async function runBuild(job: Job, { image, cluster }: Build): Promise<RunResult> {
  const making = { cluster: { ...cluster, cloud: job.cluster.cloud }, image, leftover: undefined };
  const draft = planBuild(making, roles, job.plan.simulated, []);
  try {
    return await withBuilderLock(job, cluster, () => runWithBuilder(jobFor(job, draft, image.name)));
  } catch (error) {
    return { state: 'failed', message: messageOf(error) };
  }
}

/** Removes the builder of an image that is no longer wanted, if a build has left one. Throws if it stays. */
export async function removeBuilderOf(job: Job, image: Prebuilt): Promise<void> {
  const cluster = await job.store.clusters.get(builderNameOf(job.cluster, image));
  if (!cluster) return;
  const draft = { cluster, stages: [], changes: [], notes: [], result: '', scope: { pools: [], nodes: [] } };
  const left = await withBuilderLock(job, cluster, () => removeLeftBuilder(jobFor(job, draft, image.name)));
  if (left !== null) throw new MusterError('conflict', left);
}

function jobFor(job: Job, draft: Draft, image: string): Job {
  const { id, command, simulated } = job.plan;
  return {
    ...job,
    plan: { ...draft, id, command, simulated, facts: null },
    cluster: draft.cluster,
    history: [],
    listing: undefined,
    record: (entry) => job.record(asBuilders(entry, draft.cluster.name, image)),
  };
}

/** The builder's node, tasks and resources have the same names as the cluster's, and must not be taken for those. */
function asBuilders(entry: Entry, builder: string, image: string): Entry {
  if (entry.type === 'intent') return { ...entry, builder };
  if (entry.type === 'failure') return { type: 'warning', message: `${builder}: ${entry.failure.message}` };
  if (entry.type === 'stack')
    return { ...entry, event: { ...entry.event, resource: `${image}: ${entry.event.resource}` } };
  if (entry.type !== 'progress' || entry.task.name.includes(image)) return entry;
  return { ...entry, task: { ...entry.task, name: `${image}: ${entry.task.name}` } };
}

/** Waits for the lock, which a watcher holds while it removes the builder of a killed runner. */
async function withBuilderLock<T>(job: Job, { name, createdBy }: Cluster, work: () => Promise<T>): Promise<T> {
  const { store, clock, plan, stopRequested } = job;
  const since = clock.now();
  const holder = { actor: createdBy, command: plan.command, operation: plan.id, since };
  for (;;) {
    const lock = await store.lockCluster(name, holder).catch(async (error: unknown) => {
      const isBusy = error instanceof MusterError && error.kind === 'busy';
      if (!isBusy || clock.now() - since > removalTimeoutMs) throw error;
      if (await Promise.race([stopRequested, clock.sleep(lockPollMs)])) throw error;
      return null;
    });
    if (lock) return work().finally(() => lock.release());
  }
}
