import { MusterError } from '../../../base/errors.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Editing } from '../../../cloud/editing.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Template } from '../../../model/template.ts';
import { followDeployment, phaseOf, readDeployment } from '../deployments.ts';
import { findGroup, isDeleting } from '../groups.ts';
import { isSame } from '../ids.ts';
import { networkRef } from '../network/listing.ts';
import { missingNetwork, redeploy } from '../network/redeploy.ts';
import { removeUnusedFabric } from '../placement/clean-up.ts';
import { isMadeForFabric, placementGroupsOf } from '../placement/groups.ts';
import { resolveTemplate } from '../resolve.ts';
import type { AzureSession } from '../session.ts';

export async function revise(
  session: AzureSession,
  cluster: Cluster,
  template: Template,
): ReturnType<Editing['revise']> {
  const before = cluster.template.pools.map(placementGroupsOf);
  for (const pool of template.pools) {
    const { set, proximity = '' } = placementGroupsOf(pool);
    const old = before.find((it) => isSame(it.set, set));
    if (old && !isSame(old.proximity ?? '', proximity)) {
      const key = [old.proximity ?? '', proximity].some(isMadeForFabric) ? 'fabric' : 'proximity_placement_group';
      throw new MusterError(
        'invalid',
        `pools.${pool.name}.${key}: The availability set ${set} cannot move while it has nodes. That needs a rebuild, in a set with another name.`,
      );
    }
  }
  return resolveTemplate(session, template, cluster);
}

export async function update(session: AzureSession, cluster: Cluster, watch: NetworkWatch): Promise<void> {
  const group = await findGroup(session, cluster);
  if (!group || isDeleting(group)) throw missingNetwork(cluster);
  const ref = networkRef(group);
  const earlier = await readDeployment(session, ref);
  if (earlier && phaseOf(earlier.properties?.provisioningState) === 'working')
    await followDeployment(session, ref, watch);
  await redeploy(session, cluster, group, watch);
  await removeUnusedFabric({ session, cluster, group, watch });
}
