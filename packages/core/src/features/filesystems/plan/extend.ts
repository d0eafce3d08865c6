import type { Planning } from '../../../engine/plan/extend.ts';
import { managedOf } from '../../../model/filesystem.ts';
import { type Draft, hasStep } from '../../../model/plan.ts';
import { mayHaveFilesystems } from '../../../model/volume.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { leftBehind } from '../../volumes/index.ts';
import { lackingOf, withConnections } from './connect.ts';
import { withDisconnections } from './disconnect.ts';

/** Asks the cloud what `withConnections` must know. */
export async function withConnectSteps(draft: Draft, { session, facts, options }: Planning): Promise<Draft> {
  const { cluster } = draft;
  const makes = options.makesFilesystems === true;
  if (managedOf(cluster.template).length === 0 || !(makes || hasStep(draft, 'launch'))) return draft;
  const listed = facts.inventory.volumes ?? [];
  const left =
    lackingOf(cluster, listed).length > 0
      ? await leftBehind(session, cluster, 'filesystems')
      : { all: listed, kept: [], others: [] };
  const expected = facts.cluster.populated ? managedOf(facts.cluster.template).map(({ name }) => name) : [];
  return withConnections(draft, { ...left, makes, expected, billing: definitionOf(cluster.cloud.provider).billing });
}

export async function withDisconnectSteps(draft: Draft, { facts, options }: Planning): Promise<Draft> {
  const isDue = mayHaveFilesystems(facts.cluster) && (draft.destroys ?? options.makesFilesystems);
  return isDue ? withDisconnections(draft, facts.inventory.volumes ?? [], options.setup) : draft;
}
