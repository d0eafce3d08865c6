import { messageOf } from '../../base/errors.ts';
import type { NetworkWatch } from '../../cloud/contract.ts';
import type { StackEvent } from '../../model/inventory.ts';
import type { OpenStackSession } from './session.ts';

/** Does the work on one part of a cluster's network. `resource` is a word such as `router`. */
export type ReportedStep = <T>(resource: string, work: () => Promise<T>) => Promise<T>;

/** Neutron has no stacks, so the events are Muster's own. After an abort, no further part begins. */
export function stepsOf(
  { clock }: OpenStackSession,
  watch: NetworkWatch,
  verb: 'CREATE' | 'UPDATE' | 'DELETE',
): ReportedStep {
  return async (resource, work) => {
    const emit = (phase: StackEvent['phase'], status: string, reason: string | null = null): void =>
      watch.report({ at: clock.now(), resource, type: 'OpenStack', status: `${verb}_${status}`, phase, reason });
    watch.signal.throwIfAborted();
    emit('working', 'IN_PROGRESS');
    try {
      const result = await work();
      emit('done', 'COMPLETE');
      return result;
    } catch (error) {
      emit('failed', 'FAILED', messageOf(error));
      throw error;
    }
  };
}
