import type { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import { updateRecord, type Run } from '../../../engine/runner/run.ts';
import { takesSetup } from '../../../model/link.ts';
import type { Node } from '../../../model/node.ts';
import type { StepOf } from '../../../model/plan.ts';
import { narrows } from '../../../model/setup.ts';
import { ownNodes, runPlay } from './playbook.ts';

/** Waits for the nodes that have not been set up, runs the playbook, and records how that went. */
export async function setUp(run: Run, { all, extraArgs = [] }: StepOf<'setup'>): Promise<ProgressCounter[]> {
  const nodes = await ownNodes(run);
  const running = nodes.filter(({ state, pool }) => state === 'running' && takesSetup(run.cluster.template, pool));
  if (running.length === 0) return [];
  const known = new Set<string | null>(run.cluster.readiness?.configured);
  const note = async (failure: string | null, done: readonly Node[] = []): Promise<void> => {
    for (const { id } of done) known.add(id);
    const configured = nodes.flatMap(({ id }) => (id !== null && known.has(id) ? [id] : []));
    await updateRecord(run, (record) => ({
      ...record,
      readiness: { configured, failure },
      ...(record.unmounted && { unmounted: record.unmounted.filter((id) => !done.some((node) => node.id === id)) }),
    }));
  };
  const fresh = running.filter(({ id }) => all || !known.has(id));
  if (narrows(extraArgs)) return (await runPlay(run, 'setup', nodes, fresh, extraArgs)).counters;
  await note('its setup did not finish');
  const { counters, played, failure } = await runPlay(run, 'setup', nodes, fresh, extraArgs);
  await note(failure && `its setup failed ${failure}`, played);
  return counters;
}
