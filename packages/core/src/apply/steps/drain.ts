import { allEnded } from '../../base/promises.ts';
import { nodesOf } from '../../model/node.ts';
import { drainOf } from '../../setup/drain/policy.ts';
import { census } from '../census.ts';
import { amendRecord, type Run } from '../run.ts';
import { type Departure, go, type Subject, withMachines, withWanted } from './departure.ts';
import { PoolDrain } from './pool-drain.ts';

/** Removes or powers off machines, each as soon as it has drained. One that does not is put back to work, and fails. */
export async function depart(run: Run, machines: readonly Subject[], departure: Departure): Promise<void> {
  if (!departure.mode) return go(run, departure.aim, withMachines(machines), departure.score);
  if (departure.aim === 'remove') amendRecord(run, (record) => withWanted(record, machines, false));
  const nodes = nodesOf(run.cluster, await census(run));
  departure.score.flush();
  await run.connect(nodes, ({ scheduler }) => {
    const pools = [...new Set(machines.map(({ pool }) => pool))].map((pool) => {
      const members = machines.filter((machine) => machine.pool === pool);
      const drain = drainOf(run.cluster, pool);
      return drain
        ? new PoolDrain(run, pool, drain, () => scheduler(drain), departure).run(members, nodes)
        : go(run, departure.aim, withMachines(members), departure.score);
    });
    return allEnded(pools);
  });
}
