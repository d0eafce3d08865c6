import { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import { isResumed, type Run, updateRecord } from '../../../engine/runner/run.ts';
import { settledListing } from '../../../engine/runner/settled-listing.ts';
import { type TrackedMachine, waitForState } from '../../../engine/runner/wait-for-state.ts';
import type { Wanted } from '../../../model/cluster.ts';
import type { MachineState } from '../../../model/inventory.ts';
import type { StampedEntry } from '../../../model/journal.ts';
import { nameOf, nodeName, placeOf } from '../../../model/names.ts';
import { machinesByName } from '../../../model/node.ts';
import { type Plan, type Step, type StepOf } from '../../../model/plan.ts';
import { servesHome } from '../../../model/shared-data.ts';
import { isSpot } from '../../../model/spot.ts';
import { depart } from '../../drain/index.ts';

export async function power(run: Run, step: StepOf<'power'>): Promise<ProgressCounter> {
  const { action, nodes, drain, removes, closes } = step;
  const name = action === 'reboot' ? action : `power ${action}`;
  // A plan may power off the nodes that are drained, and then the rest.
  const counter = new ProgressCounter(
    {
      name: drain || removes ? `${name} ${[...new Set(nodes.map(({ pool }) => pool))].join(', ')}` : name,
      shortfall: `nodes did not ${name}`,
      total: nodes.length,
      tolerated: null,
    },
    run.record,
  );
  const rebooted = rebootTimes(run.history);
  const machines: TrackedMachine[] = [];
  // A node that seemed missing at planning may only have been left out of that listing.
  const listed = machinesByName(nodes.some(({ id }) => id === null) ? await settledListing(run) : []);
  for (const node of nodes) {
    const found = node.id === null ? listed.get(nodeName(node.pool, node.number)) : undefined;
    const id = node.id ?? found?.id;
    if (removes && found && !isSpot(run.cluster, found))
      counter.fail(
        node,
        `It has got a machine that is not spot since this was planned, so it was not deleted. Stop it with \`muster power off ${run.cluster.name}/${nameOf(node)}\`.`,
      );
    else if (id !== undefined) machines.push({ ...node, id, acceptedAt: rebooted.get(id) });
    else if (action === 'off') counter.succeed();
    else counter.fail(node, `The machine is missing. \`muster up ${run.cluster.name}\` replaces it.`);
  }
  if (action === 'on') await forgetNeverRan(run, machines);
  if (removes) await markOff(run, nodes);
  if (action !== 'off') await waitForState(run, action, machines, counter);
  else
    for (const turn of drain ? [machines] : withFileServerLast(run, machines))
      await depart(run, turn, { aim: removes ? 'remove' : 'off', mode: drain, closes, sink: counter });
  return counter;
}

/** A node that shuts down after its file server cannot write what it has cached, and hangs. */
function withFileServerLast({ cluster }: Run, machines: TrackedMachine[]): TrackedMachine[][] {
  const pools = new Set(cluster.template.pools.flatMap(({ name }) => (servesHome(cluster.template, name) ? name : [])));
  const servers = machines.filter(({ pool }) => pools.has(pool));
  const others = machines.filter(({ pool }) => !pools.has(pool));
  return servers.length > 0 && others.length > 0 ? [others, servers] : [machines];
}

/** On a resume, reports the nodes that needed no change at planning, and have changed since. */
export async function recheckPowered(run: Run, { alreadyPowered }: Plan): Promise<ProgressCounter[]> {
  if (!alreadyPowered || !isResumed(run)) return [];
  const { action, nodes } = alreadyPowered;
  const states = new Map<string | null, MachineState>((await settledListing(run)).map(({ id, state }) => [id, state]));
  const lapsed = nodes.filter(
    ({ id }) => ['running', 'pending'].includes(states.get(id) ?? 'gone') !== (action === 'on'),
  );
  if (lapsed.length === 0) return [];
  const goal = {
    name: 'check the other nodes',
    shortfall: `other nodes are not ${action}`,
    total: nodes.length,
    tolerated: null,
  };
  const counter = new ProgressCounter(goal, run.record);
  for (const node of lapsed)
    counter.fail(
      node,
      `It was ${action} when this was planned, and is no longer. \`muster power ${action} ${run.cluster.name}/${nameOf(node)}\` fixes that.`,
    );
  for (let left = nodes.length - lapsed.length; left > 0; left--) counter.succeed();
  counter.flush();
  return [counter];
}

/** Before the call, so that a node is never taken for missing once its machine has gone. */
async function markOff(run: Run, nodes: StepOf<'power'>['nodes']): Promise<void> {
  const places = new Set(nodes.map(placeOf));
  await updateRecord(run, (record) => ({
    ...record,
    wanted: record.wanted.map((node) => (places.has(placeOf(node)) ? { ...node, off: true } : node)),
  }));
}

/** Takes the mark off the nodes that have a machine again, or have kept theirs. */
export async function unmarkOff(run: Run, stage: readonly Step[]): Promise<void> {
  const matters = stage.some((step) => step.kind === 'launch' || (step.kind === 'power' && step.removes));
  if (!matters || !run.cluster.wanted.some(({ off }) => off)) return;
  const machines = machinesByName(await run.poller.current());
  const unmarked = ({ off, ...node }: Wanted): Wanted =>
    off && (machines.get(placeOf(node))?.state ?? 'deleting') === 'deleting' ? { ...node, off } : node;
  await updateRecord(run, (record) => ({ ...record, wanted: record.wanted.map(unmarked) }));
}

/** Before the call, since a machine may run whatever becomes of this runner. */
async function forgetNeverRan(run: Run, machines: readonly TrackedMachine[]): Promise<void> {
  const ids = new Set(machines.map(({ id }) => id));
  if (run.cluster.neverRan?.some((id) => ids.has(id)))
    await updateRecord(run, (record) => ({ ...record, neverRan: record.neverRan?.filter((id) => !ids.has(id)) }));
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
