import type { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import type { Run } from '../../../engine/runner/run.ts';
import type { StepOf } from '../../../model/plan.ts';
import { narrows } from '../../../model/setup.ts';
import { hostsAmong, ownNodes } from './own-nodes.ts';
import { runRecorded, runUnrecorded } from './recorded.ts';

/** Sets up the nodes that have not been, or with `all` every node that runs. */
export async function setUp(run: Run, { all, extraArgs = [] }: StepOf<'setup'>): Promise<ProgressCounter[]> {
  const nodes = await ownNodes(run);
  const running = hostsAmong(run.cluster, nodes);
  if (running.length === 0) return [];
  const known = new Set<string | null>(run.cluster.readiness?.configured);
  const fresh = running.filter(({ id }) => all || !known.has(id));
  const apply = narrows(extraArgs) ? runUnrecorded : runRecorded;
  return (await apply(run, { occasion: 'setup', nodes, fresh, moreArgs: extraArgs })).counters;
}
