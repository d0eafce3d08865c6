import { messageOf } from '../base/errors.ts';
import type { Step } from '../model/plan.ts';
import { finishBatch, restOfBatch } from './batch.ts';
import { describeLastSeen } from './last-seen.ts';
import { type Job, openRun } from './open-run.ts';
import type { Run } from './run.ts';
import { unmarkOff } from './steps/power.ts';
import { recount } from './steps/recount.ts';
import { runStage } from './steps/stage.ts';
import type { Tally } from './tally.ts';
import { type Halt, severity, type Verdict, verdictOf } from './verdict.ts';

/** How long a stopped run waits for the answers to its calls in flight. */
const graceMs = 10_000;

/** Applies a plan, or what is left of it. The caller holds the cluster's lock, and records the verdict. */
export async function runPlan(job: Job): Promise<Verdict> {
  const { plan, halted, clock } = job;
  const [stop, giveUp] = [new AbortController(), new AbortController()];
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

  const aftermath: string[] = [];
  const run = openRun(job, { signal: stop.signal, lastSignal: giveUp.signal }, aftermath);
  const tallies: Tally[] = [];
  const isShort = (): boolean => tallies.some((tally) => tally.failed > 0);
  let at = 0;
  const begin = async (index: number): Promise<void> => {
    const stage = plan.stages[(at = index)] ?? [];
    await runStage(run, stage, tallies).finally(() => run.meter.write());
    await unmarkOff(run, stage);
  };
  try {
    const passed = new Set(job.history.flatMap((entry) => (entry.type === 'passed' ? [entry.stage] : [])));
    const finish = plan.stages.findLastIndex((stage) => !stage.some(isFinishing)) + 1;
    for (let index = 0; index < finish && !isShort(); index++) {
      if (passed.has(index)) continue;
      await begin(index);
      if (plan.ordered && !isShort()) run.record({ type: 'passed', stage: index });
    }
    // A rebuild that has fallen short takes no more nodes down, but brings back those that it has.
    const breaksOff = plan.ordered === true && isShort();
    if (breaksOff && tallies.some(({ done }) => done > 0))
      for (let left = restOfBatch(plan, at).length - 1; left > 0; left--) await begin(at + 1);
    if (!plan.destroys && !isShort()) tallies.push(...(await recount(run, plan.scope.pools)));
    // The nodes that did start are made ready even if others did not, unless too few did.
    for (const [index, stage] of plan.stages.entries()) {
      if (index < finish || (breaksOff && stage.some(({ kind }) => kind !== 'setup'))) continue;
      if (severity(tallies) !== 'failed' || stage.some(isOwed)) await begin(index);
    }
    return verdictOf(plan, tallies, null, run.epilogue.values());
  } catch (error) {
    const [halt] = halts;
    if (!halt) return verdictOf(plan, tallies, { state: 'failed', message: messageOf(error) });
    const lastSeen = halt.state === 'failed' ? describeLastSeen(run.awaited.values()) : [];
    if (plan.ordered) await run.overtime((late) => finishBatch(late, restOfBatch(plan, at)));
    const owed = plan.stages.flat().filter(isOwed);
    if (owed.length > 0) await run.overtime((late) => payOwed(late, owed));
    const message = [halt.message, ...run.setbacks.values(), ...lastSeen, ...aftermath].join('\n');
    return verdictOf(plan, tallies, { ...halt, message });
  } finally {
    giveUp.abort();
  }
}

function isFinishing({ kind }: Step): boolean {
  return ['discard', 'equip', 'link', 'retire', 'setup', 'wake'].includes(kind);
}

/** A node that came back as it was must take work again, though the operation has failed. */
function isOwed(step: Step): boolean {
  return step.kind === 'wake' && step.always === true;
}

async function payOwed(run: Run, owed: Step[]): Promise<string | null> {
  const tallies: Tally[] = [];
  if (run.cluster.drained?.length) await runStage(run, owed, tallies);
  return tallies.find(({ failed }) => failed > 0)?.goal.advice ?? null;
}
