import type { Clock } from '../../../../packages/core/src/base/clock.ts';
import type { Cloud } from '../../../../packages/core/src/model/template.ts';
import type { When } from '../../../fakes/aws/proxy/faults.ts';
import type { StackTemplates } from '../../stacks/rig.ts';
import type { HeldFilesystem } from '../filesystems.ts';

/** A machine as the cloud itself lists it. `node` is a name such as `compute001`. */
export interface Held {
  id: string;
  node: string;
  state: string;
  type: string;
}

/** A user's stack is deployed and deleted by the same requests as a network: those of `prepare` and `tearDown`. */
export type Call = 'machines' | 'prepare' | 'launch' | 'power' | 'remove' | 'tearDown' | 'stackStatus';

export type FilesystemCall = 'create' | 'connect' | 'disconnect' | 'remove';

/** A `lost` call takes effect and its reply does not arrive. The others change nothing. */
export type Interruption = 'lost' | 'throttled' | 'broken' | 'expired';

/** One account of a cloud, seen and changed from the side and never through the provider. A whole file shares it. */
export interface FaultRig {
  cloud: Cloud;
  /** Skips every wait. */
  clock: Clock;
  /** Two of the cloud's own machine types. */
  types: [string, string];
  /** What a process needs in order to reach the account. */
  env: Record<string, string>;
  /** Whether a runner that is to be killed is a process that dies of SIGKILL. Otherwise it is cut off inside the test's. */
  killsProcesses?: boolean;
  /** The only points at which a runner is killed, on a cloud that is too slow for all of them. */
  fatalPoints?: RegExp | undefined;
  /** Takes out of the template what is slow or impossible on this cloud, and matters to none of the suites that it is given to. */
  trim?(lab: any): void;
  /** What a store needs in order to reach it. */
  connect?(home: string): void;

  /** All that are not deleted, whoever made them. */
  machines(): Promise<Held[]>;
  /** The id of all that the account holds, machines included. */
  leftovers(): Promise<string[]>;

  addForeignMachine(): Promise<unknown>;
  deleteMachine(id: string): Promise<unknown>;
  stopMachine(id: string): Promise<unknown>;
  /** Deletes the stack of a cluster that has no machines. */
  deleteNetwork(clusterId: string): Promise<unknown>;
  /** Puts something foreign in a cluster's network. For a cloud whose networks can hold such a thing. */
  blockNetwork?(clusterId: string): Promise<{ id: string; remove(): Promise<unknown> }>;

  /** The data volumes, whoever made them. `machineId` is as in `machines`. They and backups are among the leftovers too. */
  volumes?(): Promise<{ id: string; sizeGb: number; machineId: string | null }[]>;
  /** The file systems, whoever made them. They, and all that connects them, are among the leftovers too. */
  filesystems?(): Promise<HeldFilesystem[]>;
  /** An address of 10.0.0.0/20 that no node can have, on a cloud where a node can have 10.0.0.1. */
  reservedAddress?: string;
  /** The ranges that may reach a cluster's SSH. For a cloud that has a firewall. */
  sshFrom?(clusterId: string): Promise<string[]>;

  /** For a cloud that deploys users' templates. */
  stacks?: StackTemplates & {
    /** Deletes the stack of this name, and all that it made. */
    delete(name: string): Promise<unknown>;
  };

  /** The cloud's settings while a fault is on, if that is where its switches are. */
  settings?(): Cloud['settings'];
  /** Only this many machines of the first type can be launched, beyond those that there are. */
  capCapacity(machines: number): unknown;
  /** For a cloud with zones and a spot market. `heal` undoes `offer` too. */
  scarcity?: {
    zones: [string, string, string];
    /** Only this many machines can be launched there, beyond those that there are. */
    offer: (zone: string, market: 'spot' | 'on-demand', machines: number) => unknown;
    /** Whether the first of `types` takes `fabric`. */
    hasFabric?: boolean;
  };
  /** No launch comes to an end. */
  stallLaunches(): unknown;
  /** Causes an interruption on the wire. Without this, it is caused at the provider's contract. */
  strike?(interruption: Interruption, call: Call, when: When): void;
  /** The same for each request of such a call that changes something. */
  strikeFilesystems?(interruption: Interruption, call: FilesystemCall, when: When): void;
  /** The next listing gives its first page, and fails after it. For a cloud that has pages. */
  failSecondPage?(): void;
  /** Undoes the five above. */
  heal(): unknown;
}
