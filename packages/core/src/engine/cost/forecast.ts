import type { Cluster } from '../../model/cluster.ts';
import type { Inventory } from '../../model/inventory.ts';
import type { Item } from '../../model/money.ts';
import { hasMachine, nodesOf } from '../../model/node.ts';
import { type Draft, relaunchSteps } from '../../model/plan.ts';
import type { Lease } from '../../model/policy.ts';
import { isScratch } from '../../model/volume.ts';
import { isFree } from '../clouds.ts';
import { type Hooks, stepDefinition, type TemporaryCluster } from '../hooks.ts';
import { powerOffSteps } from '../plan/stopping.ts';
import { itemsOf, merged, unitemizedOf } from './items.ts';
import { type BilledStep, project, type PurchaseChoice, type StepCost } from './project.ts';

/** What is billed, and words for what is billed besides and cannot be told. */
export interface Bill {
  items: Item[];
  unitemized: string[];
}

export interface Forecast {
  before: Item[];
  after: Bill;
  /** A count is negative for what ends. */
  change: Bill;
}

/** What a plan does to its cluster's bill. `present` is the record as it is now. */
export function forecast(
  hooks: readonly Hooks[],
  plan: Draft,
  present: Cluster,
  inventory: Inventory,
  choose?: PurchaseChoice,
): Forecast {
  const steps = plan.stages.flat();
  const lasting = isTemporary(hooks, plan) ? [] : billedSteps(hooks, plan);
  const projection = project({ cluster: plan.cluster, inventory }, lasting, choose);
  const [before, after] = [itemsOf(present, inventory), itemsOf(projection.cluster, projection.inventory)];
  // What a former cluster left is only volumes.
  const unitemized = plan.recordless ? [] : unitemizedOf(plan.cluster);
  const unitemizedChange = costsOf(hooks, plan).flatMap((cost) =>
    cost !== 'none' && 'unknown' in cost && !isFree(plan.cluster.cloud) ? cost.unknown : [],
  );
  const changesUnitemized = plan.destroys === true || steps.some(({ kind }) => kind === 'remove' || kind === 'launch');
  const signed = (items: Item[], sign: number): Item[] =>
    items.map(({ good: billable, count }) => ({ good: billable, pool: null, count: count * sign }));
  return {
    before,
    after: { items: after, unitemized: plan.destroys ? [] : [...unitemizedChange, ...unitemized] },
    change: {
      items: merged([...signed(after, 1), ...signed(before, -1)]),
      unitemized: [...unitemizedChange, ...(changesUnitemized ? unitemized : [])],
    },
  };
}

/** What is still billed once the lease that a plan sets has ended. */
export function billAfterLease(
  hooks: readonly Hooks[],
  plan: Draft,
  inventory: Inventory,
  ending: Lease['ending'],
  choose?: PurchaseChoice,
): Bill {
  const projection = project({ cluster: plan.cluster, inventory }, billedSteps(hooks, plan), choose);
  const { cluster } = projection;
  const { machines, volumes = [] } = projection.inventory;
  const steps: BilledStep[] =
    ending === 'destroy'
      ? [
          { kind: 'discard', volumes: volumes.filter((volume) => isScratch(volume, cluster, machines)) },
          { kind: 'tearDown' },
        ]
      : powerOffSteps(cluster, nodesOf(cluster, machines).filter(hasMachine));
  return {
    items: itemsOf(cluster, project(projection, steps).inventory),
    unitemized: ending === 'destroy' ? [] : unitemizedOf(cluster),
  };
}

export function temporaryClustersOf(hooks: readonly Hooks[], plan: Draft): TemporaryCluster[] {
  return hooks.flatMap(({ temporaryClusters }) => temporaryClusters?.(plan) ?? []);
}

/** Whether the plan's own cluster is gone again by its end. */
export function isTemporary(hooks: readonly Hooks[], plan: Draft): boolean {
  return temporaryClustersOf(hooks, plan).some(({ cluster }) => cluster.id === plan.cluster.id);
}

/** What is billed only while a plan runs. */
export function temporaryItems(hooks: readonly Hooks[], plan: Draft, choose?: PurchaseChoice): Item[] {
  return temporaryClustersOf(hooks, plan).flatMap(({ cluster }) => itemsOnceUp(cluster, choose));
}

/** They have no pool, so that none counts towards the `max` of a lasting pool of the same name. */
export function itemsOnceUp(cluster: Cluster, choose?: PurchaseChoice): Item[] {
  const steps: BilledStep[] = [{ kind: 'prepare' }, ...relaunchSteps(cluster.wanted)];
  const { inventory } = project({ cluster, inventory: { machines: [], networks: [] } }, steps, choose);
  return itemsOf(cluster, inventory).map((item) => ({ ...item, pool: null }));
}

function costsOf(hooks: readonly Hooks[], { stages }: Draft): StepCost[] {
  return stages.flat().map((step) => stepDefinition(hooks, step).cost(step));
}

export function billedSteps(hooks: readonly Hooks[], plan: Draft): BilledStep[] {
  return costsOf(hooks, plan).flatMap((cost) => (cost !== 'none' && 'billed' in cost ? cost.billed : []));
}
