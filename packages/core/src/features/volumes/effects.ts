import { volumeErasure } from '../../engine/effects/erasures.ts';
import type { PlanState } from '../../engine/effects/plan-state.ts';
import { noEffects, type StepEffects } from '../../engine/effects/steps.ts';
import type { Taking } from '../../model/effects.ts';
import { nameOf } from '../../model/names.ts';
import type { StepOf } from '../../model/plan.ts';
import type { Backup, Volume } from '../../model/volume.ts';

export function taking(
  planState: PlanState,
  kind: Taking['kind'],
  thing: Volume | Backup | undefined,
  asked: boolean,
): Taking[] {
  const { plan, held } = planState.situation;
  if (!thing || thing.clusterId === plan.cluster.id) return [];
  const { clusterId: id, clusterName, name } = thing;
  return [{ kind, name, asked, owner: { id, name: held.get(id) ?? clusterName, held: held.has(id) } }];
}

export function ofVolume(step: StepOf<'volume'>, planState: PlanState): StepEffects {
  const { key, name, create, restore, change, from, to, unmount } = step;
  const volume = planState.volume(key);
  const backup = planState.situation.backups.find((one) => one.key === (create?.fromBackup ?? restore?.backup));
  const costsMore = change.sizeGb !== undefined || change.type !== undefined;
  const sizeGb = volume ? (costsMore ? (change.sizeGb ?? volume.sizeGb) : undefined) : create?.sizeGb;
  const holder = volume && planState.holder(volume);
  const isPulled = from !== null && !unmount && (restore !== undefined || to?.machineId !== from.machineId);
  return {
    ...noEffects,
    erases: restore && volume ? [volumeErasure(planState, volume)] : [],
    takes: [
      ...taking(planState, 'backup', backup, true),
      ...(change.owner ? taking(planState, 'volume', volume, true) : []),
    ],
    allocates: sizeGb === undefined ? [] : [{ name, sizeGb, node: null }],
    outages: holder && isPulled ? [{ nodes: [holder], waits: false }] : [],
  };
}

export function ofAttachVolumes({ volumes }: StepOf<'equip'>, planState: PlanState): StepEffects {
  return {
    ...noEffects,
    takes: volumes.flatMap(({ key }) => taking(planState, 'volume', planState.volume(key), false)),
    allocates: volumes.flatMap(({ key, name, node, create }) =>
      create && !planState.volume(key) ? { name, sizeGb: create.sizeGb, node: nameOf(node) } : [],
    ),
  };
}
