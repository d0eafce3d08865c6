import * as z from 'zod';
import type { NodeRef } from './cluster.ts';
import type { Market } from './placement.ts';
import type { Volume } from './volume.ts';
import type { WriterTags } from './writer.ts';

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
  /** `capacity` if the cloud took its launch, and then deleted or failed it for lack of room before it ever ran. */
  reasonKind?: 'capacity' | undefined;
  type: string;
  zone: string | null;
  privateIp: string | null;
  publicIp: string | null;
  /** The port of `publicIp` that leads to its SSH, where machines share that address. */
  sshPort?: number | undefined;
  /** Must not change when the machine is stopped and started: of two with one name, the older is the node. */
  createdAt: number;
  /** Whether it carries its own name in the cloud's console yet. */
  labelled: boolean;
  /** The name that a cluster's node was given, from a tag. Only `adopt` goes by it. */
  alias?: string | undefined;
  /** Those of a stack's machine, which a target may name. */
  groups?: string[] | undefined;
  /** Stopped from inside, on a cloud that goes on charging for that. `power off` ends the charge. */
  stillBilled?: boolean | undefined;
  /** Where the cloud's listing tells. */
  windows?: boolean | undefined;
  /** The cloud's id of the image that it was started from, where the listing tells. */
  image?: string | undefined;
  /** Where the listing tells, as it must on a cloud with more than one. */
  market?: Market | undefined;
}

export function isLeaving({ state }: Machine | NetworkStack): boolean {
  return state === 'gone' || state === 'deleting';
}

/** A cluster's own, but for those that are gone or going. */
export function machinesLeft({ id }: { id: string }, machines: readonly Machine[]): Machine[] {
  return machines.filter((machine) => machine.clusterId === id && !isLeaving(machine));
}

/** A cluster's network as its cloud reports it. A deleted one is not listed. */
export interface NetworkStack {
  id: string;
  clusterId: string;
  clusterName?: string | undefined;
  state: 'creating' | 'ready' | 'deleting' | 'failed';
  reason: string | null;
  /** It has no NAT gateway, whatever its cluster's record says, as after a destroy that was blocked. */
  natDeleted?: boolean | undefined;
  /** Empty if none were recorded, and absent if what is left of the network cannot take any. */
  writerTags?: WriterTags | undefined;
}

/** A user's own stack as its cloud reports it. `clusterId` and `clusterName` are the stack's UUID and name. */
export interface Deployment extends NetworkStack {
  /** The cloud's own word, such as `ROLLBACK_COMPLETE`. */
  status: string;
  /** An output that is not text is given as JSON. A secret one is left out. */
  outputs: Record<string, string>;
}

/** A machine among a stack's resources. `resource` is its name in the template. */
export interface StackMachine extends Omit<Machine, keyof NodeRef | 'groups' | 'labelled'> {
  resource: string;
}

/** A whole listing: one that failed halfway is an error instead. */
export interface Inventory {
  machines: Machine[];
  networks: NetworkStack[];
  /** Those of every cluster, if any that was asked about may have some. */
  volumes?: Volume[] | undefined;
}

export const stackEventSchema = z.object({
  at: z.number(),
  /** The resource's name in its template. */
  resource: z.string(),
  type: z.string(),
  /** The cloud's own word, such as `CREATE_COMPLETE`. */
  status: z.string(),
  phase: z.enum(['working', 'done', 'failed']),
  reason: z.string().nullable(),
});
export type StackEvent = z.infer<typeof stackEventSchema>;
