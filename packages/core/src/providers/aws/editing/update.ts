import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { gatewayOf } from '../../../model/template.ts';
import { deleteUnusedPlacementGroups } from '../capacity/placement-groups.ts';
import { spreadRoutes } from '../gateways/routes.ts';
import { uploadKeyPairs } from '../key-pair.ts';
import { requireReadyStack } from '../network/listing.ts';
import { redeploy } from '../network/redeploy.ts';
import type { AwsSession } from '../session.ts';

export async function updateNetwork(session: AwsSession, cluster: Cluster, watch: NetworkWatch): Promise<void> {
  watch.signal.throwIfAborted();
  const stack = await requireReadyStack(session, cluster);
  await uploadKeyPairs(session, cluster);
  await redeploy(session, { cluster, stack }, watch);
  if (gatewayOf(cluster.template)) await spreadRoutes({ ...session, watch }, cluster);
  await deleteUnusedPlacementGroups(session, cluster);
}
