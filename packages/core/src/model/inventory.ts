import type { NodeRef } from './cluster.ts';

/** `gone` is a deleted machine that the cloud still lists. `failed` is one that exists but will not run. */
export type MachineState = 'pending' | 'running' | 'stopping' | 'stopped' | 'deleting' | 'failed' | 'gone' | 'unknown';

/** A node as its cloud reports it. */
export interface Machine extends NodeRef {
  id: string;
  clusterId: string;
  /** From a tag, which may have been edited or removed. It is for people, and never decides whose a thing is. */
  clusterName?: string | undefined;
  state: MachineState;
  /** The cloud's words on why it failed, stopped or went. */
  reason: string | null;
  type: string;
  zone: string | null;
  privateIp: string | null;
  publicIp: string | null;
  /** Must not change when the machine is stopped and started: of two with one name, the older is the node. */
  createdAt: number;
  /** Whether it carries its own name in the cloud's console yet. */
  labelled: boolean;
}

/** A cluster's network as its cloud reports it. A deleted one is not listed. */
export interface NetworkStack {
  id: string;
  clusterId: string;
  clusterName?: string | undefined;
  state: 'creating' | 'ready' | 'deleting' | 'failed';
  reason: string | null;
}

/** A whole listing: one that failed halfway is an error instead. */
export interface Inventory {
  machines: Machine[];
  networks: NetworkStack[];
}

export interface StackEvent {
  at: number;
  /** The resource's name in its template. */
  resource: string;
  type: string;
  /** The cloud's own word, such as `CREATE_COMPLETE`. */
  status: string;
  phase: 'working' | 'done' | 'failed';
  reason: string | null;
}
