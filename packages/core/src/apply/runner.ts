import { setMaxListeners } from 'node:events';
import type { Clock } from '../model/clock.ts';
import type { Cluster } from '../model/cluster.ts';
import { messageOf } from '../model/errors.ts';
import type { Machine } from '../model/inventory.ts';
import type { Entry, StampedEntry } from '../model/journal.ts';
import type { Plan, Step } from '../model/plan.ts';
import type { Provider } from '../providers/contract.ts';
import type { DeployRequest } from '../providers/stacks.ts';
import { type Connect, connector } from '../setup/connections.ts';
import type { Store } from '../store/store.ts';
import { allEnded } from './abandon.ts';
import { DoubtingLister } from './empty-listing.ts';
import { describeLastSeen } from './last-seen.ts';
import { Lookout } from './lookout.ts';
import { Pacer } from './pacer.ts';
import type { Run } from './run.ts';
import { type Launch, settleAll } from './settle.ts';
import { relabel, rename, update } from './steps/edit.ts';
import { discard, equip } from './steps/equip.ts';
import { launch } from './steps/launch.ts';
import { prepare, tearDown } from './steps/network.ts';
import { power } from './steps/power.ts';
import { recount } from './steps/recount.ts';
import { remove } from './steps/remove.ts';
import { resize } from './steps/resize.ts';
import { setUp, wake } from './steps/setup.ts';
import { deploy, undeploy } from './steps/stack.ts';
import { backUp, changeVolume, dropBackup } from './steps/volume.ts';
import type { Tally } from './tally.ts';
import { type Halt, severity, type Verdict, verdictOf } from './verdict.ts';

/** How long a stopped run waits for the answers to its calls in flight. */
const graceMs = 10_000;

export interface Job {
  plan: Plan;
  cluster: Cluster;
  provider: Provider;
  store: Store;
  clock: Clock;
  history: readonly StampedEntry[];
  record: (entry: Entry) => void;
  newToken: () => string;
  /** Resolves if the run must stop early. */
  halted: Promise<Halt>;
  /** Stands for the first listing. It was made under this operation's lock, or is as good as one that was. */
  listing?: Machine[] | undefined;
  request?: DeployRequest | undefined;
  /** In place of SSH and the real schedulers. */
  connect?: Connect;
}

/** Applies a plan, or what is left of it. The caller holds the cluster's lock, and records the verdict. */
export async function runPlan({ plan, halted, listing, ...job }: Job): Promise<Verdict> {
  const { provider, clock } = job;
  const [stop, giveUp] = [new AbortController(), new AbortController()];
  setMaxListeners(0, stop.signal, giveUp.signal);
  const halts: Halt[] = [];
  void halted
    .then((halt) => {
      halts.push(halt);
      stop.abort();
      return clock.sleep(graceMs, giveUp.signal);
    })
    .then(
      () => giveUp.abort(),
      () => undefined,
    );

  const lister = new DoubtingLister({ ...job, signal: stop.signal });
  const record = (entry: Entry): void => {
    job.record(entry);
    lister.hear(entry);
  };
  const lookout = new Lookout(() => lister.list(), provider.traits.pollMs, clock, stop.signal);
  if (listing) {
    lister.beginWith(listing);
    lookout.beginWith(listing);
    provider.remember?.(job.cluster, listing);
  }
  let settling: Promise<void> | undefined;
  const settleEarlier = (): Promise<void> => (settling ??= settleAll(run, (earlier) => isPlanned(earlier, plan)));
  const run: Run = {
    ...job,
    record,
    lookout,
    pacer: new Pacer(provider.traits, clock, stop.signal),
    settleEarlier,
    setbacks: new Map(),
    awaited: new Map(),
    epilogue: new Map(),
    connect: job.connect ?? connector({ ...job, signal: giveUp.signal }),
    signal: stop.signal,
    lastSignal: giveUp.signal,
  };
  const tallies: Tally[] = [];
  try {
    const isShort = (): boolean => tallies.some((tally) => tally.failed > 0);
    const runStage = (stage: Step[]): Promise<unknown> =>
      allEnded(stage.map(async (step) => tallies.push(...[(await runStep(run, step)) ?? []].flat())));
    const passed = new Set(job.history.flatMap((entry) => (entry.type === 'passed' ? [entry.stage] : [])));
    const finish = plan.stages.findLastIndex((stage) => !stage.some(isFinishing)) + 1;

    for (const [index, stage] of plan.stages.slice(0, finish).entries()) {
      if (passed.has(index) || isShort()) continue;
      await runStage(stage);
      if (plan.ordered && !isShort()) record({ type: 'passed', stage: index });
    }
    if (!plan.destroys && !isShort()) tallies.push(...(await recount(run, plan.scope.pools)));
    // The nodes that did start are made ready even if others did not, unless too few did.
    for (const stage of plan.stages.slice(finish))
      if (severity(tallies) !== 'failed' || stage.some(isOwed)) await runStage(stage);
    return verdictOf(plan, tallies, null, run.epilogue.values());
  } catch (error) {
    const [halt] = halts;
    if (!halt) return verdictOf(plan, tallies, { state: 'failed', message: messageOf(error) });
    const lastSeen = halt.state === 'failed' ? describeLastSeen(run.awaited.values()) : [];
    const message = [halt.message, ...run.setbacks.values(), ...lastSeen].join('\n');
    return verdictOf(plan, tallies, { ...halt, message });
  } finally {
    giveUp.abort();
  }
}

function isFinishing({ kind }: Step): boolean {
  return ['discard', 'equip', 'setup', 'wake'].includes(kind);
}

/** A node that came back as it was must take work again, though the operation has failed. */
function isOwed(step: Step): boolean {
  return step.kind === 'wake' && step.always === true;
}

function runStep(run: Run, step: Step): Promise<Tally | Tally[] | void> {
  switch (step.kind) {
    case 'prepare':
      return prepare(run);
    case 'launch':
      return launch(run, step);
    case 'power':
      return power(run, step);
    case 'remove':
      return remove(run, step);
    case 'tearDown':
      return tearDown(run);
    case 'resize':
      return resize(run, step);
    case 'rename':
      return rename(run, step);
    case 'relabel':
      return relabel(run, step);
    case 'update':
      return update(run);
    case 'volume':
      return changeVolume(run, step);
    case 'backUp':
      return backUp(run, step);
    case 'dropBackup':
      return dropBackup(run, step);
    case 'equip':
      return equip(run, step);
    case 'discard':
      return discard(run, step);
    case 'setup':
      return setUp(run, step);
    case 'wake':
      return wake(run, step);
    case 'deploy':
      return deploy(run, step);
    case 'undeploy':
      return undeploy(run);
  }
}

function isPlanned({ batch }: Launch, plan: Plan): boolean {
  const planned = new Set(
    plan.stages.flat().flatMap((step) => (step.kind === 'launch' && step.pool === batch.pool ? step.numbers : [])),
  );
  return batch.numbers.every((number) => planned.has(number));
}
