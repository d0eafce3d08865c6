import pLimit from 'p-limit';
import { type Fault, isTransient, toFault } from '../../../base/errors.ts';
import { unlessAborted } from '../../../base/promises.ts';
import { backOff, byId } from '../../../engine/runner/machine-poller.ts';
import type { Run } from '../../../engine/runner/run.ts';
import type { TrackedMachine } from '../../../engine/runner/wait-for-state.ts';
import type { NodeRef } from '../../../model/cluster.ts';
import type { Machine } from '../../../model/inventory.ts';
import { formatNodes } from '../../../model/names.ts';

const atOnce = 8;
const mostPasses = 6;

/** Gives a pool's machines their own names in the cloud's console. Nothing depends on those, so a failure is only a warning. */
export class Labeller {
  readonly #run: Run;
  readonly #limit = pLimit(atOnce);
  readonly #unnamed: NodeRef[] = [];
  #cause: Fault | undefined;
  /** Credentials that may not name one machine may name none, and each try costs a token. */
  #denial: Fault | undefined;

  constructor(run: Run) {
    this.#run = run;
  }

  async label(nodes: readonly TrackedMachine[]): Promise<void> {
    const { provider, poller, clock, signal } = this.#run;
    let open = provider.label ? nodes : [];
    for (let pass = 1; open.length > 0 && pass <= mostPasses; pass++) {
      if (pass > 1) await clock.sleep(backOff(provider.traits.pollMs, pass), signal);
      const listing = await (pass === 1 ? poller.current() : poller.next());
      const machines = byId(listing);
      const again = await this.#limit.map(open, async (node) => {
        const machine = machines.get(node.id);
        if (!machine) return [node];
        const fault = machine.labelled || machine.state === 'gone' ? undefined : await this.#name(machine);
        if (!fault) return [];
        // A cloud may list an id before all of its parts know it.
        if (isTransient(fault) && pass < mostPasses) return [node];
        this.#unnamed.push(node);
        this.#cause ??= fault;
        return [];
      });
      signal.throwIfAborted();
      open = again.flat();
    }
  }

  /** Warns once for all that could not be named. */
  finish(): void {
    if (!this.#cause) return;
    const message = `${formatNodes(this.#unnamed)} could not be given a name in the cloud's console. ${this.#cause.message}`;
    this.#run.record({ type: 'warning', message });
  }

  async #name(machine: Machine): Promise<Fault | undefined> {
    const { provider, cluster, pacer, signal } = this.#run;
    if (this.#denial || !provider.label || signal.aborted) return this.#denial;
    try {
      await pacer.turn('label', 1);
      await unlessAborted(provider.label(cluster, machine), signal);
      pacer.note('label', [{ status: 'accepted', id: machine.id }]);
      return undefined;
    } catch (error) {
      const fault = toFault(error);
      pacer.note('label', [{ status: 'rejected', fault }]);
      if (fault.kind === 'auth') this.#denial = fault;
      return fault;
    }
  }
}
