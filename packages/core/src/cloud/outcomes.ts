import type { CloudErrorKind } from '../base/errors.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Outcome, PowerAction } from './contract.ts';

export type MachineAction = PowerAction | 'remove';

export interface MachineChange {
  cluster: Cluster;
  ids: string[];
  action: MachineAction;
}

/** Each completes "Could not". */
export const goals: Record<MachineAction, string> = {
  on: 'power nodes on',
  off: 'power nodes off',
  reboot: 'reboot nodes',
  remove: 'delete nodes',
};

export function reject(kind: CloudErrorKind, message: string): Outcome {
  return { status: 'rejected', fault: { kind, message } };
}

export function outcomeIfGone(action: MachineAction, id: string): Outcome {
  return action === 'remove'
    ? { status: 'accepted', id }
    : reject('conflict', 'The machine no longer exists. Replace it with `muster up`.');
}
