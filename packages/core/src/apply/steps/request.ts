import { type Fault, isTransient } from '../../model/errors.ts';
import { nodeName, runsOf } from '../../model/names.ts';
import { machinesByName } from '../../model/view.ts';
import { allEnded } from '../abandon.ts';
import type { Driven } from '../drive.ts';
import { backOff } from '../lookout.ts';
import type { Run } from '../run.ts';
import { type Launch, send, settle } from '../settle.ts';
import type { Tally } from '../tally.ts';

const mostTries = 4;

// Keeps a batch's numbers, written as ranges, short enough for a tag.
const mostRuns = 16;

/** Asks for a machine for each number, in each of the pool's types in turn. Those that get none fail in the tally. */
export async function requestMachines(run: Run, pool: string, numbers: number[], tally: Tally): Promise<Driven[]> {
  const types = run.cluster.resolution.pools.find(({ name }) => name === pool)?.types ?? [];
  const granted: Driven[] = [];
  let wanted = numbers;
  for (const [index, type] of types.entries()) {
    const forNextType: number[] = [];
    for (let tries = 1; wanted.length > 0; tries++) {
      if (tries > 1) await run.clock.sleep(backOff(run.provider.traits.pollMs, tries), run.signal);
      const refusals = await requestOnce(run, pool, type, wanted, granted);
      // A cloud that granted a part may well have more, so only a round that gains nothing counts as a try.
      const gained = refusals.size < wanted.length;
      if (gained) tries = 0;
      wanted = [];
      for (const [number, fault] of refusals) {
        const outOfStock = fault.kind === 'capacity' || fault.kind === 'quota';
        if (fault.kind === 'throttled' || (isTransient(fault) && tries < mostTries) || (outOfStock && gained))
          wanted.push(number);
        else if (outOfStock && index < types.length - 1) forNextType.push(number);
        else tally.fail({ pool, number }, fault.message);
      }
      tally.flush();
      wanted.sort((a, b) => a - b);
    }
    wanted = forNextType.toSorted((a, b) => a - b);
  }
  return granted;
}

/** Adds what was granted to `granted`, and returns why each other number got no machine. */
async function requestOnce(
  run: Run,
  pool: string,
  type: string,
  numbers: number[],
  granted: Driven[],
): Promise<Map<number, Fault>> {
  const refusals = new Map<number, Fault>();
  const launches: Launch[] = [];
  for (const batch of batchesOf(numbers, run.provider.traits.batchSize)) {
    const { launch, outcomes } = await send(run, { token: run.newToken(), pool, type, numbers: batch });
    launches.push(launch);
    for (const [index, number] of batch.entries()) {
      const outcome = outcomes[index];
      if (!outcome) throw new Error(`The provider answered for ${outcomes.length} of ${batch.length} machines.`);
      if (outcome.status === 'accepted') granted.push({ pool, number, id: outcome.id });
      else refusals.set(number, outcome.fault);
    }
  }
  await allEnded(launches.map((launch) => settle(run, launch, true)));
  if (!launches.some((launch) => launch.inDoubt)) return refusals;

  const machines = machinesByName(await run.lookout.current());
  for (const number of refusals.keys()) {
    const machine = machines.get(nodeName(pool, number));
    if (!machine) continue;
    granted.push({ pool, number, id: machine.id });
    refusals.delete(number);
  }
  return refusals;
}

export function batchesOf(numbers: readonly number[], batchSize: number): number[][] {
  const batches: number[][] = [];
  for (let start = 0; start < numbers.length;) {
    const runs = runsOf(numbers.slice(start, start + batchSize)).slice(0, mostRuns);
    const size = runs.reduce((sum, [first, last]) => sum + last - first + 1, 0);
    batches.push(numbers.slice(start, start + size));
    start += size;
  }
  return batches;
}
