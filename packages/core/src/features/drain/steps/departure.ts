import { entriesOf } from '../../../engine/plan/facts.ts';
import { type Run, updateRecord } from '../../../engine/runner/run.ts';
import { type ProgressSink, type TrackedMachine, waitForState } from '../../../engine/runner/wait-for-state.ts';
import type { NodeRef } from '../../../model/cluster.ts';
import { placeOf } from '../../../model/names.ts';
import type { StepOf } from '../../../model/plan.ts';

export type DepartingNode = NodeRef & { id: string | null };

export interface Departure {
  /** `leave` only takes the node out of its scheduler, and `stay` only empties it. */
  aim: 'remove' | 'off' | 'leave' | 'stay';
  mode: StepOf<'remove'>['drain'];
  /** As in the step `power`. */
  closes?: boolean | undefined;
  sink: ProgressSink;
}

export function withMachines(nodes: readonly DepartingNode[]): TrackedMachine[] {
  return nodes.flatMap(({ id, ...rest }) => (id === null ? [] : [{ ...rest, id }]));
}

export async function go(
  run: Run,
  aim: Departure['aim'],
  machines: TrackedMachine[],
  sink: ProgressSink,
): Promise<void> {
  if (aim === 'remove' || aim === 'off') return waitForState(run, aim, machines, sink);
  for (const machine of machines) sink.succeed(machine);
}

/** A node that is kept is wanted again, and no longer when its removal is resumed. */
export function noteWanted(run: Run, machines: readonly DepartingNode[], wanted: boolean): Promise<void> {
  const staying = new Set(run.staying.map(placeOf));
  return updateRecord(run, (record) => {
    // A node that an earlier removal kept is still among the dropped, and so is a stray with the number of one that stays.
    const dropped = new Set(record.dropped?.flatMap(({ id, stray }) => (stray ? [] : [id])));
    const concerned = machines.filter(
      (node) => node.id !== null && dropped.has(node.id) && !staying.has(placeOf(node)),
    );
    const places = new Set(concerned.map(placeOf));
    const others = record.wanted.filter((node) => !places.has(placeOf(node)));
    return { ...record, wanted: wanted ? [...others, ...concerned.map(entriesOf(record))] : others };
  });
}

/** Before the scheduler is told, so that a crash hides no drained node. */
export async function noteDrained(run: Run, nodes: readonly { id: string | null }[], closes: boolean): Promise<void> {
  const including = (earlier: string[] = []): string[] => [
    ...new Set([...earlier, ...nodes.flatMap(({ id }) => id ?? [])]),
  ];
  await updateRecord(run, (record) => ({
    ...record,
    drained: including(record.drained),
    ...(closes && { closed: including(record.closed) }),
  }));
}

export async function noLongerDrained(run: Run, nodes: readonly { id: string | null }[]): Promise<void> {
  const ids = new Set(nodes.map(({ id }) => id));
  const without = (earlier: string[] = []): string[] => earlier.filter((id) => !ids.has(id));
  await updateRecord(run, (record) => ({
    ...record,
    drained: without(record.drained),
    ...(record.closed && { closed: without(record.closed) }),
  }));
}
