import { toFault } from '../../base/errors.ts';
import type { Outcome } from '../../cloud/contract.ts';
import { ArmError, explain, kindOf } from './errors.ts';
import { listConditions } from './machines.ts';
import { pollBackOff } from './operations.ts';
import type { AzureSession } from './session.ts';
import type { VmStatus } from './states.ts';
import { changeVm } from './vm-action.ts';

/** After this, the runner's own listings tell how a VM fared. */
const timeoutMs = 90_000;
/** But they cannot tell a VM that never got a host from one whose power state is left out, so that is waited for longer. */
const hostTimeoutMs = 600_000;

/**
 * Azure accepts a VM before it has found room for it, and one that gets none stays behind as a failed VM. This turns
 * those into refusals, so that a pool's next size is tried. All batches share one listing, and no VM is polled.
 */
export class Allocations {
  readonly #session: AzureSession;
  #next: Promise<Map<string, VmStatus>> | undefined;

  constructor(session: AzureSession) {
    this.#session = session;
  }

  /** The refusals of those of these VMs that got no host, which have been deleted again. */
  async refusals(ids: string[], goal: string): Promise<Map<string, Outcome>> {
    const conditions = await this.#watch(
      ids,
      (it) => it !== undefined && (it.provisioning !== 'creating' || it.power === 'running'),
    );
    const refusals = new Map<string, Outcome>();
    const deleteIfUnplaced = async (id: string): Promise<void> => {
      const { armError, power } = conditions.get(id) ?? {};
      if (!armError || (power !== undefined && !['capacity', 'quota'].includes(kindOf(armError)))) return;
      if ((await changeVm(this.#session, 'remove', id)).status !== 'accepted') return;
      const fault = toFault(explain(new ArmError(armError), goal, this.#session.settings));
      refusals.set(id, { status: 'rejected', fault });
    };
    await Promise.all(ids.map(deleteIfUnplaced));
    // Until they have gone, they hold their addresses and their share of the quota.
    await this.#watch([...refusals.keys()], (it) => it === undefined);
    return refusals;
  }

  async #watch(ids: string[], isOver: (condition: VmStatus | undefined) => boolean): Promise<Map<string, VmStatus>> {
    const { clock } = this.#session;
    let conditions = new Map<string, VmStatus>();
    const awaitsHost = (id: string): boolean => {
      const condition = conditions.get(id);
      return condition?.provisioning === 'creating' && condition.power === undefined;
    };
    const limitMs = (): number => (ids.some(awaitsHost) ? hostTimeoutMs : timeoutMs);
    for (let polls = 0, since = clock.now(); ids.length > 0 && clock.now() - since < limitMs(); polls++) {
      const listing = await this.#list(pollBackOff(polls)).catch(() => undefined);
      if (!listing) break;
      conditions = listing;
      if (ids.every((id) => isOver(listing.get(id)))) break;
    }
    return conditions;
  }

  #list(pauseMs: number): Promise<Map<string, VmStatus>> {
    this.#next ??= this.#session.clock
      .sleep(pauseMs)
      .then(() => listConditions(this.#session))
      .finally(() => (this.#next = undefined));
    return this.#next;
  }
}
