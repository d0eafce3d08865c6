import { MusterError } from '../../../base/errors.ts';
import { unlessAborted } from '../../../base/promises.ts';
import { requireAccount, stacksOf } from '../../../engine/clouds.ts';
import { closeLedger } from '../../../engine/cost/ledger/ledger.ts';
import { updateRecord, type Run } from '../../../engine/runner/run.ts';
import { followed } from '../../../engine/runner/tasks.ts';
import type { StepOf } from '../../../model/plan.ts';

export async function deploy(run: Run, { uses }: StepOf<'deploy'>): Promise<void> {
  const { cluster, provider, request } = run;
  if (!request) throw new MusterError('internal', 'The template did not reach the process that deploys it.');
  const stacks = await stacksOf(provider, cluster.cloud);
  await followed(run, 'deploy', 'deploy stack', (watch) => stacks.deploy(cluster, request, watch));
  await updateRecord(run, (record) => ({ ...record, stack: record.stack && { ...record.stack, uses } }));
}

export async function undeploy(run: Run): Promise<void> {
  const { cluster, provider, store } = run;
  requireAccount(cluster, await unlessAborted(provider.identify(), run.signal));
  const stacks = await stacksOf(provider, cluster.cloud);
  await followed(run, 'undeploy', 'delete stack', (watch) => stacks.destroy(cluster, watch));
  await closeLedger(run, cluster, 'destroyed');
  await store.clusters.delete(cluster.name);
  await store.leases.delete(cluster.id, 'quick');
}
