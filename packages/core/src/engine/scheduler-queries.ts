import { type Fault, toFault } from '../base/errors.ts';
import type { Cluster } from '../model/cluster.ts';
import { drainOf } from '../model/drain.ts';
import type { Inventory } from '../model/inventory.ts';
import { type Node, nodesOf } from '../model/node.ts';
import { definitionOf } from '../providers/registry.ts';
import { type Connections, connector } from './connections.ts';
import type { Facts, Load } from './plan/facts.ts';
import type { Session } from './session.ts';

const patienceMs = 30_000;

/** A simulated node's address may be somebody's real one, so it is never dialled. */
export function reachesSchedulers(session: Session, { cloud }: Cluster): boolean {
  return session.connector !== undefined || !definitionOf(cloud.provider).simulated;
}

/** Puts a question to a cluster's schedulers for each subject, all at once. One that is not answered in time has a fault. */
export async function askSchedulers<S, A>(
  { store, clock, clouds, connector: connectorOf = connector }: Session,
  cluster: Cluster,
  nodes: readonly Node[],
  subjects: readonly S[],
  ask: (subject: S, open: Connections['scheduler']) => Promise<A>,
): Promise<[S, A | { fault: Fault }][]> {
  if (subjects.length === 0) return [];
  const signal = AbortSignal.timeout(patienceMs);
  const silence: Fault = { kind: 'unavailable', message: `It did not answer in ${patienceMs / 1000} s.` };
  const connect = connectorOf({ cluster, provider: await clouds.open(cluster.cloud), store, clock, signal });
  return connect(nodes, ({ scheduler }) =>
    Promise.all(
      subjects.map(async (subject): Promise<[S, A | { fault: Fault }]> => [
        subject,
        await ask(subject, scheduler).catch((error: unknown) => ({ fault: signal.aborted ? silence : toFault(error) })),
      ]),
    ),
  );
}

const answers = new WeakMap<Inventory, Map<string, Load>>();

/** Asks each pool's scheduler what its nodes are doing, once for one listing. */
export async function loadsOf(
  session: Session,
  { cluster, inventory }: Facts,
  pools: readonly string[],
): Promise<Map<string, Load>> {
  const known = answers.get(inventory) ?? new Map<string, Load>();
  answers.set(inventory, known);
  const due = pools.filter((pool) => !known.has(pool));
  const nodes = due.length > 0 ? nodesOf(cluster, inventory.machines) : [];
  const loads = await askSchedulers(session, cluster, nodes, due, async (pool, open): Promise<Load> => {
    const drain = drainOf(cluster, pool);
    return { members: drain ? await (await open(drain)).members() : [] };
  });
  for (const [pool, load] of loads) known.set(pool, load);
  return new Map([...known].filter(([pool]) => pools.includes(pool)));
}
