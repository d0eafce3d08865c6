import { closeSync, constants, existsSync, readFileSync } from 'node:fs';
import type { Cluster } from '../model/cluster.ts';
import type { Plan } from '../model/plan.ts';
import { poolWithoutPrivateValues, withoutPrivateValues } from '../model/private-values.ts';
import type { Collection } from './collection.ts';
import { Folder, orAbsent } from './folder.ts';
import type { Store } from './store.ts';

/** Spares parsing thousands of plans that hold none. A string's own quotes are escaped, so only a key matches. */
const privateKey = /"(userData|start_script)":\s*"[^"]|"extraArgs":\s*\[\s*"/;

/** `resume` writes a plan again a moment before it takes its journal. */
const resumingMs = 60_000;

/**
 * Takes user data and Ansible's arguments out of the plans of every cluster that has no record. A saved plan would be
 * wrong without them, so it is deleted. `ended` has just lost its record, and the caller holds its lock.
 */
export function scrubPlans(store: Store, ended?: { name: string; id?: string | undefined }): void {
  const records = new Map(store.clusters.keys().map((name) => [name, readable(store.clusters, name)]));
  const live = new Set([...records.values()].map((record) => record?.id));
  const applied = store.appliedIds();
  const isEnded = ({ name, id }: Cluster): boolean => name === ended?.name || id === ended?.id;

  for (const plan of holdingPrivateValues(store.plans)) {
    const { id, cluster, facts, recordless } = plan;
    // A record that cannot be read may be this cluster's.
    if (live.has(cluster.id) || records.get(cluster.name) === null) continue;
    if (!applied.has(id)) {
      // A plan with no facts starts a new cluster, and can still be applied.
      if (isEnded(cluster) || facts !== null) store.plans.delete(id);
      continue;
    }
    const mayResume = recordless && Date.now() - (store.plans.writtenAt(id) ?? 0) < resumingMs;
    if (isEnded(cluster) || !(mayResume || store.isClaimed(id))) store.plans.put(id, scrubbed(plan));
  }
  for (const { id, after } of holdingPrivateValues(store.recordChanges))
    if (after && isEnded(after)) store.recordChanges.delete(id);
}

/** Once for each store, for the clusters that an earlier release ended. */
export function scrubEarlierPlans(store: Store): void {
  const [folder, mark] = [new Folder(store.home, 'upgrades'), 'plans-scrubbed'];
  if (existsSync(folder.file(mark))) return;
  scrubPlans(store);
  closeSync(folder.open(mark, constants.O_WRONLY));
}

function scrubbed(plan: Plan): Plan {
  const { template, earlier } = plan.cluster;
  const cluster = {
    ...plan.cluster,
    template: withoutPrivateValues(template),
    earlier: earlier?.map(({ pool, ids }) => ({ pool: poolWithoutPrivateValues(pool), ids })),
  };
  const stages = plan.stages.map((stage) =>
    stage.map((step) => (step.kind === 'setup' ? { ...step, extraArgs: undefined } : step)),
  );
  return { ...plan, cluster, stages };
}

function* holdingPrivateValues<T>(collection: Collection<T>): Generator<T> {
  for (const key of collection.keys()) {
    const file = collection.fileOf(key);
    const record = privateKey.test(orAbsent(file, () => readFileSync(file, 'utf8')) ?? '') && readable(collection, key);
    if (record) yield record;
  }
}

/** Null for a file that is damaged or of a later format, which must not keep the others from being scrubbed. */
function readable<T>(collection: Collection<T>, key: string): T | null {
  try {
    return collection.get(key);
  } catch {
    return null;
  }
}
