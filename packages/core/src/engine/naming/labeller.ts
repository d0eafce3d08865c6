import pLimit from 'p-limit';
import type { Clock } from '../../base/clock.ts';
import { type Fault, isTransient, toFault } from '../../base/errors.ts';
import { allEnded } from '../../base/promises.ts';
import type { Provider } from '../../cloud/contract.ts';
import type { Cluster } from '../../model/cluster.ts';
import { isLeaving, type Machine } from '../../model/inventory.ts';
import { Pacer } from '../runner/pacer.ts';

const atOnce = 8;

export interface LabellerDeps {
  cluster: Cluster;
  provider: Provider;
  clock: Clock;
  signal: AbortSignal;
  /** Asked before each call, and throws if none may be made. */
  requireCurrent: () => Promise<unknown>;
}

/** Makes the paced calls that name machines, and remembers how each went. */
export class Labeller {
  /** Why a machine was refused for good. */
  refusal: Fault | undefined;
  readonly #deps: LabellerDeps;
  readonly #pacer: Pacer;
  /** A listing may lag, and show these as unnamed still. */
  readonly #settled = new Set<string>();

  constructor(deps: LabellerDeps) {
    this.#deps = deps;
    this.#pacer = new Pacer(deps.provider.traits, deps.clock, deps.signal);
  }

  needsName(machine: Machine): boolean {
    return !machine.labelled && !isLeaving(machine) && !this.#settled.has(machine.id);
  }

  /** Returns the faults that are worth another try. It ends only once no call is in flight, even if it throws. */
  async label(machines: readonly Machine[]): Promise<Fault[]> {
    const limit = pLimit(atOnce);
    const faults: Fault[] = [];
    // One goes first, so that credentials that may name none are refused once.
    for (const group of [machines.slice(0, 1), machines.slice(1)]) {
      const results = await allEnded(group.map((machine) => limit(() => this.#labelOne(machine))));
      faults.push(...results.filter((fault) => fault !== null));
    }
    return faults;
  }

  get isDenied(): boolean {
    return this.refusal?.kind === 'auth';
  }

  async #labelOne(machine: Machine): Promise<Fault | null> {
    const { cluster, provider, requireCurrent } = this.#deps;
    if (this.isDenied) return null;
    await this.#pacer.turn('label', 1);
    await requireCurrent();
    try {
      await provider.label?.(cluster, machine);
      this.#pacer.note('label', [{ status: 'accepted', id: machine.id }]);
    } catch (error) {
      const fault = toFault(error);
      this.#pacer.note('label', [{ status: 'rejected', fault }]);
      // A cloud may list an id before all of its parts know it.
      if (isTransient(fault)) return fault;
      if (!this.isDenied) this.refusal = fault;
    }
    this.#settled.add(machine.id);
    return null;
  }
}
