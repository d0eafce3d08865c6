import type { NodeRef } from '../../model/cluster.ts';
import type { Erasure } from '../../model/effects.ts';
import { hasNeverRun } from '../../model/failed-nodes.ts';
import { nameOf } from '../../model/names.ts';
import type { Node } from '../../model/node.ts';
import { sharedDataOf, volumeHolding } from '../../model/shared-data.ts';
import { declaredName, isScratch, type Volume } from '../../model/volume.ts';
import type { PlanState } from './plan-state.ts';

export function erasure(kind: Erasure['kind'], name: string, id: string | null): Erasure {
  return { kind, name, id, pool: null, everUsed: true, shared: [], asked: true };
}

/** What a node keeps for the cluster, by the name of the volume that has it. Null stands for its root disk. */
function sharedOn({ before, situation }: PlanState, node: Node, disk: string | null): string[] {
  const { template } = before;
  const pool = template.pools.find(({ name }) => name === node.pool) ?? {};
  const diskOf = (path: string): string | null => {
    const suffix = volumeHolding(pool, path);
    const name = suffix === null ? null : declaredName(node, suffix);
    // Without its volume, the folder is on the root disk.
    return situation.inventory.volumes?.some((one) => one.name === name && one.machineId === node.id) ? name : null;
  };
  const isUncopied = disk === null && before.unmounted?.includes(node.id ?? '') === true;
  const served = sharedDataOf(template, node.pool).flatMap(({ name, path }) =>
    isUncopied || diskOf(path) === disk ? name : [],
  );
  const left = before.formerServers?.flatMap(({ id, held }) => (disk === null && id === node.id ? held : [])) ?? [];
  return [...new Set([...served, ...left])];
}

export function diskErasure(planState: PlanState, node: Node): Erasure {
  const everUsed = node.state !== 'failed' || !hasNeverRun(planState.before, node, planState.situation.now);
  const shared = everUsed ? sharedOn(planState, node, null) : [];
  return { ...erasure('disk', node.name, node.id), pool: node.pool, everUsed, shared };
}

/** Of nodes that are to be removed. A machine that is being deleted is lost already. */
export function diskErasures(planState: PlanState, subjects: readonly (NodeRef & { id: string | null })[]): Erasure[] {
  return subjects.flatMap((subject) => {
    const node = planState.machine(subject);
    if (node) return node.state === 'deleting' ? [] : diskErasure(planState, node);
    return subject.id === null ? { ...erasure('disk', nameOf(subject), null), pool: subject.pool } : [];
  });
}

export function volumeErasure(planState: PlanState, volume: Volume): Erasure {
  const { plan, inventory } = planState.situation;
  const node = planState.holder(volume);
  const kind = isScratch(volume, plan.cluster, inventory.machines) ? 'scratch volume' : 'volume';
  const shared = node ? sharedOn(planState, node, volume.name) : [];
  return { ...erasure(kind, volume.name, volume.key), pool: node?.pool ?? null, shared };
}

export function boundBackupErasures(
  { situation: { backups, backupsAreBound } }: PlanState,
  { key }: Volume,
): Erasure[] {
  return backups.flatMap((one) =>
    backupsAreBound && one.volumeKey === key ? erasure('backup', one.name, one.key) : [],
  );
}
