import assert from 'node:assert/strict';
import type { When } from '../../../fakes/aws/proxy/faults.ts';
import { onDisk } from '../../../support/on-disk.ts';
import type { Lifetime } from '../../../support/sandbox.ts';
import { failing } from './interference.ts';
import { Owner } from './owner.ts';
import type { Call, FaultRig, Held, Interruption } from './rig.ts';

export const atTheContract = {
  lost: failing('unavailable', 'The reply was lost.', 'unknown'),
  throttled: failing('throttled', 'Too many requests.'),
  broken: failing('unavailable', 'An internal error occurred.'),
  expired: failing('auth', 'The credentials have expired.'),
};

/** Fills an account with what must stay untouched: a machine that is not Muster's, and another store's `lab`. */
export async function addBystanders(lifetime: Lifetime, rig: FaultRig): Promise<void> {
  await rig.addForeignMachine();
  await new Owner(lifetime, rig).succeed('up lab');
}

/** An owner in an account that others use too. All that appears in it from now on counts as the owner's. */
export async function aScene(lifetime: Lifetime, rig: FaultRig) {
  await rig.heal();
  const owner = new Owner(lifetime, rig);
  const [bystanders, theirThings] = await Promise.all([rig.machines(), rig.leftovers()]);
  const isTheirs = ({ id }: Held) => bystanders.some((machine) => machine.id === id);

  /** The owner's machines in the order of their names. Every look also checks the bystanders. */
  async function machines(): Promise<Held[]> {
    const all = await rig.machines();
    assert.deepEqual(new Set(all.filter(isTheirs)), new Set(bystanders), "someone else's machine was touched");
    return all.filter((machine) => !isTheirs(machine)).toSorted((a, b) => a.node.localeCompare(b.node));
  }

  async function holds(count: number, state = 'running'): Promise<void> {
    assert.deepEqual(
      (await machines()).map((machine) => `${machine.node} ${machine.state}`),
      Array.from({ length: count }, (_, index) => `compute00${index + 1} ${state}`),
    );
  }

  async function holdsNothing(): Promise<void> {
    await holds(0);
    assert.deepEqual((await rig.leftovers()).toSorted(), theirThings.toSorted());
    assert.deepEqual(onDisk(owner.session().store).clusters.keys(), []);
  }

  async function heal(): Promise<void> {
    owner.calls.clear();
    await rig.heal();
  }

  return {
    owner,
    machines,
    holds,
    holdsNothing,
    heal,
    strike(interruption: Interruption, call: Call, when: When = {}): void {
      if (rig.strike) rig.strike(interruption, call, when);
      else owner.calls.on(call, atTheContract[interruption], when);
    },
    /** Ends every fault, and carries an operation on. */
    async resume({ id }: { id: string }): Promise<void> {
      await heal();
      await owner.succeed(`resume ${id}`);
    },
    /** Ends every fault, and checks that `destroy` leaves nothing. */
    async destroy(): Promise<void> {
      await heal();
      await owner.succeed('destroy lab');
      await holdsNothing();
    },
  };
}

export type Scene = Awaited<ReturnType<typeof aScene>>;
