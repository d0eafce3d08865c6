import { printable } from '../../../base/wording.ts';
import type { StackRef } from '../../../cloud/stacks.ts';
import type { Deployment, StackEvent } from '../../../model/inventory.ts';
import { firstCause } from '../cloudformation/events.ts';
import { type CfnStack, listStacks } from '../cloudformation/lookup.ts';
import type { AwsSession } from '../session.ts';
import { tagKeys, tagOf } from '../tags.ts';
import { whileUnchanged } from './cache.ts';
import { findOwn, ownerOf } from './ownership.ts';
import { publicOutputs, redactedEvents } from './redaction.ts';

/** An update that was rolled back leaves the stack as it was, and so `ready`. */
function stateOf(status: string): Deployment['state'] {
  if (status === 'DELETE_IN_PROGRESS') return 'deleting';
  if (/^ROLLBACK_|_FAILED$/.test(status)) return 'failed';
  return status.endsWith('_IN_PROGRESS') ? 'creating' : 'ready';
}

/** Users' stacks, as they were last seen. */
export class StackListing {
  readonly #session: AwsSession;
  readonly #latest = new Map<string, CfnStack>();
  readonly describe = whileUnchanged((stack) => this.#describe(stack));

  constructor(session: AwsSession) {
    this.#session = session;
  }

  async list(ref?: StackRef): Promise<Deployment[]> {
    const found = ref ? [await findOwn(this.#session, ref)] : await listStacks(this.#session);
    const stacks = found.filter((stack) => stack !== undefined).filter((stack) => ownerOf(stack) !== undefined);
    for (const stack of stacks) this.#latest.set(stack.id, stack);
    return Promise.all(stacks.map(this.describe));
  }

  lastSeen(id: string): CfnStack | undefined {
    return this.#latest.get(id);
  }

  async events(ref: StackRef): Promise<StackEvent[]> {
    const stack = await findOwn(this.#session, ref);
    return stack ? redactedEvents(this.#session, stack) : [];
  }

  async #describe(stack: CfnStack): Promise<Deployment> {
    const { id, status } = stack;
    const state = stateOf(status);
    const events = /FAILED|ROLLBACK/.test(status) ? await redactedEvents(this.#session, stack) : [];
    // A stack that is ready has a reason of its own if it refused to be deleted, or could not delete what it replaced.
    const ownReason = /^(creating|deleting)$/.test(state) || !stack.reason ? null : printable(stack.reason);
    const cause = firstCause(events) ?? ownReason;
    return {
      id,
      clusterId: ownerOf(stack) ?? '',
      clusterName: tagOf(stack.tags, tagKeys.stackName),
      state,
      status,
      reason:
        status === 'UPDATE_ROLLBACK_COMPLETE'
          ? `The last update failed and was rolled back. ${cause ?? ''}`.trim()
          : cause,
      outputs: await publicOutputs(this.#session, stack),
    };
  }
}
