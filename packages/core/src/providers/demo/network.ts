import type { Clock } from '../../base/clock.ts';
import type { NetworkWatch } from '../../cloud/contract.ts';
import type { NetworkStack } from '../../model/inventory.ts';
import type { Network } from '../../model/template.ts';
import type { DemoNetwork } from './state.ts';

export const networkFault = 'The gateway could not be made (a simulated fault). Remove `fail: network` from the cloud.';

export function describeNetwork(clusterId: string, { goal, at }: DemoNetwork, now: number): NetworkStack[] {
  const id = `sim-net-${clusterId.slice(0, 8)}`;
  if (now < at) return [{ id, clusterId, state: goal === 'gone' ? 'deleting' : 'creating', reason: null }];
  return goal === 'gone' ? [] : [{ id, clusterId, state: goal, reason: goal === 'failed' ? networkFault : null }];
}

/** Reports the events of a change, each at its time, and so waits until the change has ended. */
export async function playEvents(
  network: Network,
  { goal, since, at }: DemoNetwork,
  clock: Clock,
  { signal, report }: NetworkWatch,
): Promise<void> {
  const made = network.kind === 'own' ? ['Network', 'Subnet', 'Firewall', 'Gateway'] : ['Firewall'];
  const verb = goal === 'gone' ? 'DELETE' : 'CREATE';
  const resources = goal === 'gone' ? made.toReversed() : made;
  for (const [index, resource] of resources.entries()) {
    const type = `Simulated::${resource}`;
    report({ at: clock.now(), resource, type, status: `${verb}_IN_PROGRESS`, phase: 'working', reason: null });
    signal.throwIfAborted();
    const endsAt = since + ((at - since) * (index + 1)) / resources.length;
    while (clock.now() < endsAt) await clock.sleep(endsAt - clock.now(), signal);
    if (goal === 'failed' && index === resources.length - 1) {
      report({ at: clock.now(), resource, type, status: `${verb}_FAILED`, phase: 'failed', reason: networkFault });
    } else {
      report({ at: clock.now(), resource, type, status: `${verb}_COMPLETE`, phase: 'done', reason: null });
    }
  }
}
