import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import type { Cluster } from '../model/cluster.ts';
import type { Inventory, Machine } from '../model/inventory.ts';
import { nodesOf } from '../model/node.ts';
import type { Operation } from '../model/operation.ts';
import { hasStep, type Plan } from '../model/plan.ts';
import type { Store } from '../store/store.ts';
import type { Session } from './session.ts';

// Listing a large cluster takes seconds, and a command would do it three times in a row: to plan, to check the plan
// under the lock, and to begin. These rules say when one listing may serve for the next.

/** No person confirms a plan this quickly, and the cloud's own listings may be further behind. */
const freshMs = 1000;

/** A listing of a cluster, and what the store said before it began. */
export interface RecentListing {
  inventory: Inventory;
  endedAt: number;
  lastOperation: Operation | null;
}

/** A listing on its way to the runner's process. */
export const listingSchema: z.ZodType<Machine[]> = z.array(
  z.looseObject({
    id: z.string(),
    clusterId: z.string(),
    pool: z.string(),
    number: z.int(),
    state: z.enum(['pending', 'running', 'stopping', 'stopped', 'deleting', 'failed', 'gone', 'unknown']),
    reason: z.string().nullable(),
    type: z.string(),
    zone: z.string().nullable(),
    privateIp: z.string().nullable(),
    publicIp: z.string().nullable(),
    createdAt: z.number(),
    labelled: z.boolean(),
  }),
);

export async function listNow({ store, clouds, clock }: Session, cluster: Cluster): Promise<RecentListing> {
  const lastOperation = await lastOperationOf(store, cluster);
  const inventory = await clouds.inventory(cluster);
  return { inventory, endedAt: clock.now(), lastOperation };
}

/** Whether a new listing could tell no more. The caller holds the cluster's lock. */
export async function isCurrent({ store, clock }: Session, cluster: Cluster, recent: RecentListing): Promise<boolean> {
  const age = clock.now() - recent.endedAt;
  return (
    age >= 0 &&
    age < freshMs &&
    recent.lastOperation !== null &&
    recent.lastOperation.state !== 'running' &&
    isDeepStrictEqual(recent.lastOperation, await lastOperationOf(store, cluster)) &&
    showsAll(cluster, recent.inventory.machines)
  );
}

/** The listing that the runner may begin with, if there is one. What to launch is always decided on a look of its own. */
export function firstListing(plan: Plan, recorded: Cluster, { inventory }: RecentListing): Machine[] | undefined {
  const launches = hasStep(plan, 'launch');
  return !launches && showsAll(recorded, inventory.machines) ? inventory.machines : undefined;
}

/** Null if its journal cannot be read, which only costs another listing here. */
async function lastOperationOf(store: Store, { lastOperation }: Cluster): Promise<Operation | null> {
  try {
    return await store.operation(lastOperation);
  } catch {
    return null;
  }
}

/** A listing may be behind, or briefly empty, so one that lacks a node is never relied on twice. */
function showsAll(cluster: Cluster, machines: readonly Machine[]): boolean {
  return cluster.wanted.length > 0 && nodesOf(cluster, machines).every((node) => node.id !== null);
}
