import { nameOf, placeOf } from '../../model/names.ts';
import { originOf, type Plan } from '../../model/plan.ts';
import { isMeant } from '../../model/target.ts';
import type { CommandSession } from '../session.ts';

// A listing shows only what carries Muster's tags, in the accounts of the config. So a word that matches nothing in it
// may still mean something that exists, and is taken for gone only if this store has removed it.

const mostOperations = 200;

/** The latest operation that `matches`, of a cluster that can be seen. One that fell short counts while its cluster is listed. */
export async function findApplied(
  { store, snapshot, sees }: CommandSession,
  matches: (plan: Plan) => boolean,
): Promise<Plan | undefined> {
  for (const id of (await store.operationIds()).slice(0, mostOperations)) {
    const plan = (await store.plans.inspect(id))?.record;
    if (!plan || !sees(plan.cluster.name) || !matches(plan)) continue;
    const isListed = snapshot.clusters.inspect(plan.cluster.name)?.record?.id === plan.cluster.id;
    if (isListed || (await store.operation(id))?.state === 'succeeded') return plan;
  }
  return undefined;
}

/** Whether a plan removes the machine of that id, the node of that name, or what an `rm` was given by that word. */
export function removesNode(plan: Plan, word: string): boolean {
  const { cluster, stages, destroys } = plan;
  // A pool or a group may have nodes again.
  const isOfMany = cluster.template.pools.some(({ name, groups }) => name === word || groups.includes(word));
  if (!isOfMany && wasNamed(plan, 'rm', word)) return true;
  // A rebuild removes a machine, and keeps its node.
  const staying = new Set(destroys ? [] : cluster.wanted.map(placeOf));
  return stages
    .flat()
    .flatMap((step) => (step.kind === 'remove' ? step.nodes : []))
    .some((node) => isMeant({ ...node, name: staying.has(placeOf(node)) ? '' : nameOf(node) }, word));
}

export function wasNamed(plan: Plan, command: 'rm' | 'volume rm', word: string): boolean {
  if (originOf(plan).name !== command) return false;
  // The plans of earlier releases hold only the command line.
  const named = plan.named ?? Array.from(plan.command.matchAll(/(?<=\/|--backup )\S+/g), ([name]) => name);
  return named.includes(word);
}

/** Whether a word has the form of a cloud's id: a number, a UUID, `vol-0abc…`, or a name that Muster gave a disk. */
export function looksLikeId(word: string): boolean {
  return /^\d+$|^(vol|snap|ami|img)-[\da-f]+$|[\da-f]{8}-[\da-f]{4}-|^muster-/i.test(word);
}
