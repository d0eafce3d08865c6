import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../../base/errors.ts';
import { readPublicKey } from '../../../cloud/config/public-key.ts';
import { extendedPlan, type PlanOptions } from '../../../engine/plan/extend.ts';
import type { Facts } from '../../../engine/plan/facts.ts';
import { requireLaunchable } from '../../../engine/plan/launchable.ts';
import { requireSupported } from '../../../engine/plan/preflight.ts';
import type { CommandSession } from '../../../engine/session.ts';
import { type Cluster, withImagesPinned } from '../../../model/cluster.ts';
import { hasMachine, nodesOf } from '../../../model/node.ts';
import type { Draft } from '../../../model/plan.ts';
import { hasPrivateValues } from '../../../model/private-values.ts';
import type { Template } from '../../../model/template.ts';
import type { CountRequest } from '../../nodes/index.ts';
import { settleSizes } from '../../sizes/index.ts';
import { describeReleases } from '../plan/edits.ts';
import { planUpdate, templateAfter } from '../plan/update.ts';

interface UpdateRequest {
  edited: Template;
  counts: readonly CountRequest[];
  options: PlanOptions;
  /** Whether to look up each image's name again. Otherwise one that was not edited keeps its release. */
  newestImage: boolean;
}

/** Asks the cloud what an edited template means for a cluster, and plans the way there. */
export async function draftUpdate(
  session: CommandSession,
  facts: Facts,
  { edited, counts, options, newestImage }: UpdateRequest,
): Promise<Draft> {
  const { cluster, inventory } = facts;
  const editing = await session.clouds.editing(cluster.cloud);
  const settled = await settleSizes(session, cluster.cloud, edited, { cluster, name: cluster.name });
  const template = templateAfter(facts, settled.template);
  requireSameKey(cluster, template);
  await requireSupported(session, cluster.cloud, template);
  const ids = nodesOf(cluster, inventory.machines)
    .filter(hasMachine)
    .map(({ id }) => id);
  const [{ resolution, notes }, currentTags, exposed] = await Promise.all([
    isDeepStrictEqual(template, cluster.template) && !newestImage
      ? { resolution: cluster.resolution, notes: [] }
      : editing.revise(cluster, newestImage ? template : withImagesPinned(template, cluster)),
    editing.tagsOf(cluster, ids),
    isExposed(session, cluster),
  ]);
  const retired = template.pools
    .filter(({ name, undeclared }) => !undeclared && !edited.pools.some((pool) => pool.name === name))
    .map(({ name }) => name);
  const draft = await extendedPlan(session, facts, options, (known) =>
    requireLaunchable(planUpdate(known, { template, resolution, retired, counts, currentTags, exposed })),
  );
  const isNewest = newestImage && describeReleases(cluster, { template, resolution }).length === 0;
  return {
    ...draft,
    notes: [
      ...settled.notes,
      ...notes,
      ...(isNewest ? ['New nodes already get the newest release of each image.'] : []),
      ...draft.notes,
    ],
  };
}

/** Whether the cluster's recovery metadata is of a release that left private values in it. */
async function isExposed({ clouds }: CommandSession, { id, cloud, template }: Cluster): Promise<boolean> {
  if (!hasPrivateValues(template)) return false;
  const metadata = await (await clouds.open(cloud)).readRecoveryMetadata(id);
  return metadata !== null && hasPrivateValues(metadata.template);
}

/** The key's file may move, but the nodes know only the key that they started with. */
function requireSameKey({ name, template: before, publicKey }: Cluster, template: Template): void {
  if (before.login?.key === '') return;
  // With a list, login.key is only the reader's own.
  if (template.login?.publicKeys ?? before.login?.publicKeys) return;
  if (template.login?.key === before.login?.key || readPublicKey(template) === publicKey) return;
  throw new MusterError(
    'usage',
    `${name} cannot take a new login.key. Undo that edit, or start another cluster with --name. To change its keys, list them in login.public_keys.`,
  );
}
