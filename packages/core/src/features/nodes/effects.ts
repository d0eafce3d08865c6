import { grouped } from '../../base/grouping.ts';
import { diskErasure } from '../../engine/effects/erasures.ts';
import type { PlanState } from '../../engine/effects/plan-state.ts';
import { noEffects, type StepEffects } from '../../engine/effects/steps.ts';
import type { Cluster, NodeRef } from '../../model/cluster.ts';
import type { Start } from '../../model/effects.ts';
import { isReplaceable } from '../../model/failed-nodes.ts';
import { nameOf, placeOf } from '../../model/names.ts';
import type { StepOf } from '../../model/plan.ts';

export function ofLaunch({ pool, numbers }: StepOf<'launch'>, planState: PlanState): StepEffects {
  const { plan, present, resume, now } = planState.situation;
  const { cluster } = plan;
  const entries = new Map(cluster.wanted.map((node) => [placeOf(node), node]));
  const places = numbers.map((number) => {
    const node = entries.get(placeOf({ pool, number })) ?? { pool, number };
    return { node, machine: planState.machine(node) };
  });
  const staying = places.flatMap(({ machine }) => (machine && !planState.isRemoved(machine) ? machine : []));
  const failed = staying.filter((node) => node.state === 'failed' && isReplaceable(cluster, node, now));
  const occupied = new Set(staying.filter((node) => node.state !== 'deleting' && !failed.includes(node)));

  // An operation's own nodes are in the record by the time that it is resumed.
  const addedEarlier = new Set(
    resume ? plan.effects?.starts.flatMap((one) => (one.action === 'add' ? one.nodes : [])) : [],
  );
  const known = new Set(present?.wanted.map(placeOf));
  const vacant = places.flatMap(({ node, machine }) => (machine && occupied.has(machine) ? [] : [node]));
  const isNew = (node: NodeRef): boolean => !known.has(placeOf(node)) || addedEarlier.has(nameOf(node));
  const actionOn = (node: NodeRef): Start['action'] =>
    isNew(node) ? 'add' : entries.get(placeOf(node))?.off ? 'power on' : 'replace';
  const alike = grouped(vacant, (node) => `${actionOn(node)} ${entries.get(placeOf(node))?.sized?.type}`);
  const starts = [...alike.values()].map((nodes): Start => {
    const sized = entries.get(placeOf(nodes[0]))?.sized;
    const sizes = sized ? [sized] : sizesOf(cluster, pool);
    return { action: actionOn(nodes[0]), pool, nodes: nodes.map(nameOf), sizes };
  });
  const off = [...occupied].filter(({ state }) => state === 'stopped' || state === 'stopping');
  return {
    ...noEffects,
    erases: failed.map((node) => ({ ...diskErasure(planState, node), asked: false })),
    starts: [...starts, ...ofPowerOn(off, planState).starts],
  };
}

export function sizesOf({ template, resolution }: Cluster, pool: string): Start['sizes'] {
  const types = resolution.pools.find(({ name }) => name === pool)?.types ?? [];
  const sizes = template.pools.find(({ name }) => name === pool)?.sizes ?? [];
  return types.map((type, index) => ({ size: sizes[index] ?? type, type }));
}

export function ofPowerOn(subjects: StepOf<'power'>['nodes'], planState: PlanState): StepEffects {
  const off = subjects.flatMap((node) => planState.machine(node) ?? []).filter(({ state }) => state !== 'running');
  const starts = [...grouped(off, ({ pool }) => pool)].map(([pool, nodes]): Start => ({
    action: 'power on',
    pool,
    nodes: nodes.map(nameOf),
    sizes: [],
  }));
  return { ...noEffects, starts };
}

export function resized({ size, nodes }: StepOf<'resize'>, planState: PlanState): Start[] {
  const due = nodes.filter((node) => planState.machine(node)?.type !== node.to);
  const resizes = [...grouped(due, ({ pool }) => pool)].map(([pool, alike]): Start => ({
    action: 'resize',
    pool,
    nodes: alike.map(nameOf),
    sizes: [{ size, type: alike[0].to }],
  }));
  // An earlier run may have changed a machine, and left it off.
  const changed = nodes.filter((node) => node.running && planState.machine(node)?.type === node.to);
  return [...resizes, ...ofPowerOn(changed, planState).starts];
}
