import { grouped } from '../../../base/grouping.ts';
import { plural } from '../../../base/wording.ts';
import type { Facts } from '../../../engine/plan/facts.ts';
import {
  describePowerOff,
  notesOnPowerOff,
  powerOffSteps,
  subjectsOf,
  stopMethodOf,
  withVolumesAway,
} from '../../../engine/plan/stopping.ts';
import { formatNodes } from '../../../model/names.ts';
import { type Node, nodesOf } from '../../../model/node.ts';
import type { Change, Draft, Step } from '../../../model/plan.ts';
import { shutdownStateOf } from './shutdown.ts';

/** A lease's `power off`. It waits for no job, so the cluster stays free for people, and a later tick takes the rest. */
export function planLeaseEnd(facts: Facts): Draft {
  const { cluster, inventory, loads = new Map() } = facts;
  const nodes = nodesOf(cluster, inventory.machines);
  const { plain, idle, open, awaited, last, held, needed, causes, unstoppable } = shutdownStateOf(
    cluster,
    nodes,
    loads,
  );
  // A failed machine may be billed, and may refuse to stop. It is tried with the last nodes, so that it holds none up.
  const failed = nodes.filter(
    (node) => node.state === 'failed' && held.length === 0 && stopMethodOf(cluster, node) !== 'none',
  );
  const close = (some: Node[], waits: boolean): Step[] =>
    some.length > 0 ? [{ kind: 'close', nodes: subjectsOf(some), waits }] : [];
  const draining = [
    ...powerOffSteps(cluster, idle).map((step): Step => ({ ...step, drain: 'wait', closes: true })),
    ...close(open, false),
    ...close(awaited, true),
  ];
  const off = [...plain, ...idle, ...last, ...failed];
  const stages =
    draining.length > 0
      ? [[...draining, ...powerOffSteps(cluster, plain)], powerOffSteps(cluster, [...last, ...failed])]
      : [powerOffSteps(cluster, off)];

  const say = (effect: Change['effect'], some: Node[], text: (names: string) => string): Change[] =>
    [...grouped(some, ({ pool }) => pool)].map(([subject, alike]) => ({
      effect,
      subject,
      text: text(formatNodes(alike)),
    }));
  const staying = [...held, ...needed, ...unstoppable];
  const stays = staying.length > 0 ? `, and ${formatNodes(staying)} ${staying.length === 1 ? 'stays' : 'stay'} on` : '';
  return {
    cluster: withVolumesAway(facts, off),
    stages: stages.filter((stage) => stage.length > 0),
    changes: [
      ...say('change', [...idle, ...awaited, ...open], (names) => `stop scheduling new jobs on ${names}`),
      ...describePowerOff(cluster, off),
      ...say('keep', held, (names) => `leave ${names} on while jobs may run`),
      ...say('keep', needed, (names) => `leave ${names} on for the nodes that may have jobs`),
      ...say('keep', unstoppable, (names) => `cannot power off ${names}`),
    ],
    notes: [...causes, ...notesOnPowerOff(cluster, off)],
    result: `${cluster.name}: ${plural(off.length, 'node')} ${off.length === 1 ? 'is' : 'are'} off${stays}.`,
    scope: { pools: [], nodes: nodes.map(({ name }) => name) },
  };
}
