import type { StampedEntry } from '../../model/journal.ts';
import { nodeName } from '../../model/names.ts';
import { machinesByName } from '../../model/node.ts';
import type { StepOf } from '../../model/plan.ts';
import { census } from '../census.ts';
import { drive, type Driven } from '../drive.ts';
import { amendRecord, type Run } from '../run.ts';
import { Tally } from '../tally.ts';
import { depart } from './drain.ts';

export async function power(run: Run, { action, nodes, drain }: StepOf<'power'>): Promise<Tally> {
  const name = action === 'reboot' ? action : `power ${action}`;
  // A plan may power off the nodes that are drained, and then the rest.
  const tally = new Tally(
    {
      name: drain ? `${name} ${[...new Set(nodes.map(({ pool }) => pool))].join(', ')}` : name,
      shortfall: `nodes did not ${name}`,
      total: nodes.length,
      tolerated: null,
    },
    run.record,
  );
  const rebooted = rebootTimes(run.history);
  const machines: Driven[] = [];
  // A node that seemed missing at planning may only have been left out of that listing.
  const listed = machinesByName(nodes.some(({ id }) => id === null) ? await census(run) : []);
  for (const node of nodes) {
    const id = node.id ?? listed.get(nodeName(node.pool, node.number))?.id;
    if (id !== undefined) machines.push({ ...node, id, acceptedAt: rebooted.get(id) });
    else if (action === 'off') tally.succeed();
    else tally.fail(node, `The machine is missing. \`muster up ${run.cluster.name}\` replaces it.`);
  }
  if (action === 'on') forgetNeverRan(run, machines);
  if (action === 'off') await depart(run, machines, { aim: action, mode: drain, score: tally });
  else await drive(run, action, machines, tally);
  return tally;
}

/** Before the call, since a machine may run whatever becomes of this runner. */
function forgetNeverRan(run: Run, machines: readonly Driven[]): void {
  const ids = new Set(machines.map(({ id }) => id));
  if (run.cluster.neverRan?.some((id) => ids.has(id)))
    amendRecord(run, (record) => ({ ...record, neverRan: record.neverRan?.filter((id) => !ids.has(id)) }));
}

/** The cloud does not show who has been rebooted, so a resumed reboot asks the journal. */
function rebootTimes(history: readonly StampedEntry[]): Map<string, number> {
  const tokens = new Set(
    history.flatMap((entry) => (entry.type === 'intent' && entry.call.action === 'reboot' ? [entry.token] : [])),
  );
  return new Map(
    history.flatMap((entry) =>
      entry.type === 'outcome' && tokens.has(entry.token) ? entry.accepted.map((id) => [id, entry.at]) : [],
    ),
  );
}
