import { allEnded } from '../../../base/promises.ts';
import { type Run } from '../../../engine/runner/run.ts';
import { settledListing } from '../../../engine/runner/settled-listing.ts';
import { drainOf } from '../../../model/drain.ts';
import { nodesOf } from '../../../model/node.ts';
import { type Departure, go, type DepartingNode, withMachines, noteWanted } from './departure.ts';
import { PoolDrain } from './pool-drain.ts';

/** Removes or powers off machines, each as soon as it has drained. One that does not is put back to work, and fails. */
export async function depart(run: Run, machines: readonly DepartingNode[], departure: Departure): Promise<void> {
  if (!departure.mode) return go(run, departure.aim, withMachines(machines), departure.sink);
  if (departure.aim === 'remove') await noteWanted(run, machines, false);
  const nodes = nodesOf(run.cluster, await settledListing(run));
  departure.sink.flush();
  await run.connect(nodes, ({ scheduler }) => {
    const pools = [...new Set(machines.map(({ pool }) => pool))].map((pool) => {
      const members = machines.filter((machine) => machine.pool === pool);
      const drain = drainOf(run.cluster, pool);
      return drain
        ? new PoolDrain(run, pool, drain, () => scheduler(drain), departure).run(members, nodes)
        : go(run, departure.aim, withMachines(members), departure.sink);
    });
    return allEnded(pools);
  });
}
