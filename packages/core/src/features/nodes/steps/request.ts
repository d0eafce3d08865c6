import { type Fault, isTransient } from '../../../base/errors.ts';
import type { Batch } from '../../../cloud/contract.ts';
import { asManyAsFit, type Refusals } from '../../../engine/runner/fit-quota.ts';
import { backOff } from '../../../engine/runner/machine-poller.ts';
import type { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import type { Run } from '../../../engine/runner/run.ts';
import { send, settle } from '../../../engine/runner/settle.ts';
import { withTaskGroup } from '../../../engine/runner/task-group.ts';
import type { TrackedMachine } from '../../../engine/runner/wait-for-state.ts';
import { nodeName, runsOf } from '../../../model/names.ts';
import { machinesByName } from '../../../model/node.ts';
import type { Choice, Need } from '../placement/order.ts';
import type { Placer } from '../placement/placer.ts';

const mostTries = 4;

// Keeps a batch's numbers, written as ranges, short enough for a tag.
const mostRuns = 16;

export interface LaunchOrder extends Need {
  pool: string;
  own?: Batch['own'];
  placer: Placer;
  counter: ProgressCounter;
  /** Given each batch's machines once its launch is settled, while later batches may still wait for their turn. */
  onLaunched: (nodes: TrackedMachine[], choice: Choice, refused: Need['refused']) => void;
  /** Whether the step has failed already, so that no more should be asked for. */
  abandoned: () => boolean;
}

/** Asks for a machine for each number, in one choice after another. Those that get none are counted as failed. */
export async function requestMachines(run: Run, given: LaunchOrder): Promise<void> {
  const { pool, own, placer, counter, abandoned } = given;
  let order = given;
  let shortages: Refusals<number> = new Map();
  while (order.numbers.length > 0 && !abandoned()) {
    const choice = await placer.take(order);
    if (!choice) {
      for (const number of order.numbers)
        counter.fail({ pool, number, name: own?.name }, placer.explain(order, shortages.get(number)?.message));
      return counter.flush();
    }
    shortages = await exhaust(run, order, choice);
    const faults = [...shortages.values()];
    const fault = faults.find(({ kind }) => kind === 'capacity') ?? faults[0];
    if (!fault) return;
    await placer.noteRefusal({ choice, fault });
    const numbers = [...shortages.keys()].toSorted((a, b) => a - b);
    order = { ...order, numbers, refused: [...order.refused, { choice, fault }] };
  }
}

/** Takes all that one choice gives. Returns the numbers for which it had no capacity or quota. */
async function exhaust(run: Run, order: LaunchOrder, choice: Choice): Promise<Refusals<number>> {
  const { pool, own, placer, counter } = order;
  const shortages: Refusals<number> = new Map();
  let wanted = order.numbers;
  for (let tries = 1; wanted.length > 0; tries++) {
    if (tries > 1) await run.clock.sleep(backOff(run.provider.traits.pollMs, tries), run.signal);
    const refusals = await asManyAsFit(wanted, (some) => requestOnce(run, { ...order, numbers: [...some] }, choice));
    // A cloud that granted a part may well have more, so only a round that gains nothing counts as a try.
    const gained = refusals.size < wanted.length;
    if (gained) tries = 0;
    wanted = [];
    for (const [number, fault] of refusals) {
      // The machine that had the address may be slow to let go of it.
      const mayPass = isTransient(fault) || (fault.kind === 'conflict' && own?.ip !== undefined);
      const outOfStock = fault.kind === 'capacity' || fault.kind === 'quota';
      if (fault.kind === 'throttled' || (mayPass && tries < mostTries) || (outOfStock && gained)) wanted.push(number);
      else if (outOfStock) shortages.set(number, fault);
      else counter.fail({ pool, number, name: own?.name }, fault.message);
    }
    counter.flush();
    wanted.sort((a, b) => a - b);
  }
  placer.hold.endAsking();
  return shortages;
}

/** Returns why each number that got no machine did not. */
async function requestOnce(run: Run, order: LaunchOrder, choice: Choice): Promise<Refusals<number>> {
  const { pool, numbers, own, placer, onLaunched, abandoned } = order;
  const refusals = new Map<number, Fault>();
  let flatRefusal: Fault | undefined;
  let asked = 0;

  const request = async (batch: Batch): Promise<void> => {
    const { launch, outcomes } = await send(run, batch);
    run.pacer.note('launch', outcomes);
    const [first] = outcomes;
    if (first?.status === 'rejected' && launch.accepted.length === 0 && !launch.inDoubt) flatRefusal = first.fault;
    // What a lost reply hides may show at any time.
    if (launch.inDoubt) placer.hold.fix();
    await settle(run, launch, true);

    const shown = machinesByName(launch.inDoubt ? await run.poller.current() : []);
    const granted: TrackedMachine[] = [];
    for (const [index, number] of batch.numbers.entries()) {
      const outcome = outcomes[index];
      if (!outcome)
        throw new Error(`The provider answered for ${outcomes.length} of ${batch.numbers.length} machines.`);
      const machine = shown.get(nodeName(pool, number));
      if (outcome.status === 'accepted') granted.push({ pool, number, id: outcome.id });
      else if (machine) granted.push({ pool, number, id: machine.id });
      else refusals.set(number, outcome.fault);
    }
    placer.hold.grant(granted.map(({ number }) => number));
    onLaunched(granted, choice, order.refused);
  };

  await withTaskGroup(async (group) => {
    while (asked < numbers.length && !group.failed() && !abandoned()) {
      // The batches that still wait for tokens would get the same answer, only much later.
      if (flatRefusal) {
        for (const number of numbers.slice(asked)) refusals.set(number, flatRefusal);
        return;
      }
      const most = largestBatch(numbers.slice(asked, asked + run.provider.traits.batchSize));
      const size = await run.pacer.turn('launch', most);
      group.start(
        request({
          token: run.newToken(),
          pool,
          ...placer.batchFor(choice),
          numbers: numbers.slice(asked, asked + size),
          ...(own && { own }),
        }),
      );
      asked += size;
    }
  });
  return refusals;
}

/** How many of these numbers, from the first on, fit in one batch. */
export function largestBatch(numbers: readonly number[]): number {
  return runsOf(numbers)
    .slice(0, mostRuns)
    .reduce((sum, [first, last]) => sum + last - first + 1, 0);
}
