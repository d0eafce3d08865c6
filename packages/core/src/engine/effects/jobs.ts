import { declaredDrain, drainOf, isHub, mayHaveWork } from '../../model/drain.ts';
import type { Effects } from '../../model/effects.ts';
import type { Node } from '../../model/node.ts';
import { jobsOf } from '../../schedulers/contract.ts';
import type { Load } from '../plan/facts.ts';
import type { PlanState } from './plan-state.ts';
import type { Outage } from './steps.ts';

/** The nodes whose work is cut off: on those that are not waited for, and on those that lose a controller or `/home`. */
export function interruptedBy(stages: readonly Outage[][], { before, nodes, situation }: PlanState): Node[] {
  const { plan } = situation;
  // A simulated cluster is never set up, and plays one that was.
  const scheduled = before.template.pools.flatMap((pool) =>
    (plan.simulated ? declaredDrain(pool) : drainOf(before, pool.name)) ? pool.name : [],
  );
  const working = new Set(nodes.filter((node) => scheduled.includes(node.pool) && mayHaveWork(node)));
  const interrupted = new Set<Node>();
  for (const outages of stages) {
    const down = outages.flatMap((outage) => outage.nodes).filter(mayHaveWork);
    for (const node of outages.flatMap((outage) => (outage.waits ? [] : outage.nodes)))
      if (working.has(node)) interrupted.add(node);
    const servers = outages
      .flatMap((outage) => (outage.staysOn ? [] : outage.nodes))
      .filter((node) => mayHaveWork(node) && isHub(before.template, node.pool));
    for (const node of servers.length > 0 ? working : []) if (!servers.includes(node)) interrupted.add(node);
    // The nodes of a rolling rebuild are back at work before its next batch.
    if (!plan.ordered) for (const node of down) working.delete(node);
  }
  return [...interrupted];
}

/** `loads` has what each pool's scheduler said. One that keeps no list, or did not answer, may have any job. */
export function jobsOn(nodes: readonly Node[], loads: ReadonlyMap<string, Load>): Effects['ends'] {
  const names = new Set<string | null>(nodes.map(({ name }) => name));
  const jobs = new Set<string>();
  for (const pool of new Set(nodes.map((node) => node.pool))) {
    const load = loads.get(pool);
    if (!load || 'fault' in load || !load.members) return 'unknown';
    for (const member of load.members) if (names.has(member.node)) for (const job of jobsOf(member)) jobs.add(job);
  }
  return [...jobs];
}
