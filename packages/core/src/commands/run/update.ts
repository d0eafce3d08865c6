import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../base/errors.ts';
import { readPublicKey } from '../../config/public-key.ts';
import type { Cluster } from '../../model/cluster.ts';
import { hasMachine, nodesOf } from '../../model/node.ts';
import type { Draft } from '../../model/plan.ts';
import { hasPrivateValues } from '../../model/private-values.ts';
import type { Template } from '../../model/template.ts';
import type { CountRequest } from '../../plan/counts.ts';
import type { Facts } from '../../plan/facts.ts';
import { planUpdate, templateAfter, withImagesPinned } from '../../plan/update.ts';
import type { Session } from '../../session.ts';
import { requireGatewaySupport } from '../gateway-support.ts';
import { requireLaunchable } from '../launchable.ts';
import { type Care, planWithCare } from '../ready.ts';

/** Asks the cloud what an edited template means for a cluster, and plans the way there. */
export async function draftUpdate(
  session: Session,
  facts: Facts,
  { edited, counts, care }: { edited: Template; counts: readonly CountRequest[]; care: Care },
): Promise<Draft> {
  const { cluster, inventory } = facts;
  const editing = await session.clouds.editing(cluster.cloud);
  const template = templateAfter(facts, edited);
  requireSameKey(cluster, template);
  await requireGatewaySupport(cluster.cloud, template);
  const ids = nodesOf(cluster, inventory.machines)
    .filter(hasMachine)
    .map(({ id }) => id);
  const [{ resolution, notes }, currentTags, exposed] = await Promise.all([
    isDeepStrictEqual(template, cluster.template)
      ? { resolution: cluster.resolution, notes: [] }
      : editing.revise(cluster, withImagesPinned(template, cluster)),
    editing.tagsOf(cluster, ids),
    isExposed(session, cluster),
  ]);
  const retired = template.pools
    .filter(({ name, undeclared }) => !undeclared && !edited.pools.some((pool) => pool.name === name))
    .map(({ name }) => name);
  const draft = await planWithCare(session, facts, care, (known) =>
    requireLaunchable(planUpdate(known, { template, resolution, retired, counts, currentTags, exposed })),
  );
  return { ...draft, notes: [...notes, ...draft.notes] };
}

/** Whether the cluster's blueprint is of a release that left private values in it. */
async function isExposed({ clouds }: Session, { id, cloud, template }: Cluster): Promise<boolean> {
  if (!hasPrivateValues(template)) return false;
  const blueprint = await (await clouds.open(cloud)).recall(id);
  return blueprint !== null && hasPrivateValues(blueprint.template);
}

/** The key's file may move, but the nodes know only the key that they started with. */
function requireSameKey({ name, template: before, publicKey }: Cluster, template: Template): void {
  if (template.login?.key === before.login?.key || readPublicKey(template) === publicKey) return;
  throw new MusterError(
    'usage',
    `${name} cannot take a new login.key. Undo that edit, or start another cluster with --name.`,
  );
}
