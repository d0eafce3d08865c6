import { takesSetup } from '../../model/link.ts';
import type { Node } from '../../model/node.ts';
import type { StepOf } from '../../model/plan.ts';
import { narrows } from '../../model/setup.ts';
import { amendRecord, type Run } from '../run.ts';
import { Tally } from '../tally.ts';
import { ownNodes, runPlay } from './playbook.ts';

/** Waits for the nodes that have not been set up, runs the playbook, and records how that went. */
export async function setUp(run: Run, { all, extraArgs = [] }: StepOf<'setup'>): Promise<Tally[]> {
  const nodes = await ownNodes(run);
  const running = nodes.filter(({ state, pool }) => state === 'running' && takesSetup(run.cluster.template, pool));
  if (running.length === 0) return [];
  const known = new Set<string | null>(run.cluster.readiness?.configured);
  const note = (failure: string | null, done: readonly Node[] = []): void => {
    for (const { id } of done) known.add(id);
    const configured = nodes.flatMap(({ id }) => (id !== null && known.has(id) ? [id] : []));
    amendRecord(run, (record) => ({
      ...record,
      readiness: { configured, failure },
      ...(record.unmounted && { unmounted: record.unmounted.filter((id) => !done.some((node) => node.id === id)) }),
    }));
  };
  const fresh = running.filter(({ id }) => all || !known.has(id));
  if (narrows(extraArgs)) return (await runPlay(run, 'setup', nodes, fresh, extraArgs)).tallies;
  note('its setup did not finish');
  const { tallies, played, failure } = await runPlay(run, 'setup', nodes, fresh, extraArgs);
  note(failure && `its setup failed ${failure}`, played);
  return tallies;
}
