import { MusterError } from '../base/errors.ts';
import type { Cluster } from '../model/cluster.ts';
import type { SharedMount } from '../model/filesystem.ts';
import type { Draft, Plan, Step, StepOf } from '../model/plan.ts';
import type { LeaseRequest } from '../model/policy.ts';
import type { Cloud, Template } from '../model/template.ts';
import type { Store } from '../store/store.ts';
import type { Begin } from './auditor.ts';
import type { Proposals, WordKind } from './commands/command.ts';
import type { StepCost } from './cost/project.ts';
import type { Waste, WasteSite } from './cost/waste.ts';
import type { PlanState } from './effects/plan-state.ts';
import type { StepEffects } from './effects/steps.ts';
import type { Planning, PlanOptions, PlanPhase } from './plan/extend.ts';
import type { Job } from './runner/open-run.ts';
import type { ProgressCounter } from './runner/progress-counter.ts';
import type { RunResult } from './runner/run-result.ts';
import type { Run } from './runner/run.ts';
import { type CommandSession, type Session } from './session.ts';
import type { PendingStart, Proposal, StartOptions } from './start.ts';

/** Where a feature takes part in work that is not its own command's. Hooks are listed in the order in which they are called. */
export interface Hooks {
  steps?: { [Kind in Step['kind']]?: StepDefinition<StepOf<Kind>> };

  /** What a word could be, for a kind that only the feature knows. */
  completions?: { [Kind in WordKind]?: (session: CommandSession) => Promise<string[]> };
  /** Warnings for `ls` to print about a cluster. */
  warnings?: (session: CommandSession, cluster: Cluster) => Promise<string[]>;
  /** What the feature has in one cloud that is paid for and unused, for `cost --waste`. */
  waste?: (session: CommandSession, site: WasteSite) => Promise<Waste[]>;

  /** Refuses a template that its cloud cannot run. */
  checkTemplate?: (cloud: Cloud, template: Template) => Promise<void>;
  /** Completes the record of a new cluster, before `up` plans it. */
  completeRecord?: (session: CommandSession, cluster: Cluster, options: PlanOptions) => Promise<Cluster>;
  /** Plans `destroy`, for a record that is the feature's own and no ordinary cluster. */
  planDestroy?: (session: CommandSession, record: Cluster) => Promise<Proposal> | undefined;
  /** Adds steps to a plan that starts or stops nodes. */
  extendPlan?: Partial<Record<PlanPhase, (draft: Draft, planning: Planning) => Promise<Draft>>>;
  /** Has the last word on a draft. `before` is null for a new cluster. */
  finishPlan?: (
    session: CommandSession,
    before: Cluster | null,
    draft: Draft,
    lease: LeaseRequest | undefined,
  ) => Draft;
  /** Restores what a stored plan needs to be resumed. */
  resumePlan?: (session: CommandSession, plan: Plan) => Plan;
  /** The clusters that a plan starts and removes again by its end. Its own may be one of them. */
  temporaryClusters?: (plan: Draft) => TemporaryCluster[];
  /** The names of what a plan creates that can have no price, and so cannot be held to a member's limit. */
  unpricedResources?: (plan: Plan) => string[];
  /** Adds notes and warnings to plans that have passed the check. */
  annotate?: (session: CommandSession, result: Proposals) => Promise<Proposals>;

  /** Applies a plan that needs neither its cluster's lock nor a runner. It calls `begin` before its first write. */
  applyAtOnce?: (
    session: Session,
    proposal: Proposal,
    options: StartOptions,
    begin: Begin,
  ) => Promise<void> | undefined;
  /** Refuses a plan for a change that the digest of its facts does not show. */
  checkFresh?: (session: Session, plan: Plan) => Promise<void>;
  /** Under the cluster's lock, before anything is written. It may wait for a cloud. */
  prepareStart?: (start: PendingStart) => Promise<PendingStart>;
  /** Holds a lock of the feature's own while a record is checked and written. */
  lockRecord?: (session: Session, cluster: Cluster, work: () => Promise<void>) => Promise<void>;
  /** Refuses to destroy or forget what something else depends on. */
  requireUnused?: (session: CommandSession, cluster: Cluster) => void;
  /** The last check, under the locks of `lockRecord`. */
  checkStart?: (start: PendingStart) => Promise<void>;
  /** Wraps the writes that begin an operation. */
  aroundStart?: (start: PendingStart, write: (start: PendingStart) => Promise<PendingStart>) => Promise<PendingStart>;
  /** Takes back what `aroundStart` wrote, since no runner was started. */
  undoStart?: (session: Session, plan: Plan) => Promise<void>;

  /** Runs a plan in the feature's own way, in place of `runPlan`. */
  runPlan?: (job: Job) => Promise<RunResult> | undefined;
  /** The template that the cloud is given for a launch in this pool. */
  launchTemplate?: (template: Template, pool: string) => Promise<Template>;
  /** The template's file systems, once the nodes of every zone that the cluster has can reach them. */
  sharedMounts?: (run: Run) => Promise<SharedMount[]>;
  /** Works beside a stage's steps. `ended` aborts once those have ended, and the next stage waits for this to return. */
  duringStage?: (run: Run, plan: Plan, stage: readonly Step[], ended: AbortSignal) => Promise<void>;
  /** Holds one step back, and not the others of its stage. */
  beforeStep?: (run: Run, step: Step) => Promise<void>;
  afterStage?: (run: Run, stage: readonly Step[]) => Promise<void>;
  /** Checks what the plan's result claims once its main stages have succeeded, before the finishing ones. */
  verifyResult?: (run: Run, plan: Plan) => Promise<ProgressCounter[]>;
  /** How to go on after a failure. `resume` is the start of the usual sentence. */
  adviseOnFailure?: (plan: Plan, resume: string) => string | undefined;
  /** Before the journal's last line. */
  afterRun?: (store: Store, id: string, result: RunResult) => Promise<RunResult>;
  /** In another process, once a runner that called `Job.guard` has ended without dismissing it. */
  afterRunnerExit?: (session: Session, id: string) => Promise<void>;
}

export interface TemporaryCluster {
  /** What to call it, at the start of a sentence. */
  title: string;
  cluster: Cluster;
}

/** One kind of step. None of the three methods is optional, so no step is harmless or free by oversight. */
export interface StepDefinition<S extends Step = Step> {
  /** Brings about the state that the step names. Running it again must be safe. */
  run(run: Run, step: S): Promise<ProgressCounter | ProgressCounter[] | void>;
  effects(step: S, planState: PlanState): StepEffects;
  cost(step: S): StepCost;
  /** At the end of a plan it still runs if some nodes have failed, to make the others ready. */
  finishing?: true;
  /** Whether it runs even once the operation has failed or been stopped. */
  runsAfterFailure?(step: S): boolean;
  /** Its effects are known without a listing of the cloud. */
  needsNoListing?: true;
}

export function stepDefinition(hooks: readonly Hooks[], { kind }: Step): StepDefinition {
  const definition = hooks.find(({ steps }) => steps?.[kind])?.steps?.[kind];
  if (!definition) throw new MusterError('internal', `This build of Muster has no feature that runs the step ${kind}.`);
  return definition;
}
