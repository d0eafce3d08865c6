import { recoveryMetadataIn } from '../../../cloud/recovery-tags.ts';
import type { RecoveryMetadata } from '../../../model/recovery-metadata.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { NetworkStack } from '../../../model/inventory.ts';
import type { CloudscaleSession } from '../session.ts';
import { ownerOf, tagKeys } from '../tags.ts';
import { listNetworkResources, primariesIn } from './resources.ts';

export async function listNetworks(session: CloudscaleSession, cluster?: Cluster): Promise<NetworkStack[]> {
  return primariesIn(await listNetworkResources(session, cluster?.id)).map((primary) => ({
    id: primary.uuid,
    clusterId: ownerOf(primary),
    clusterName: primary.tags[tagKeys.clusterName],
    state: primary.isReady ? 'ready' : 'creating',
    reason: null,
  }));
}

export async function readRecoveryMetadata(
  session: CloudscaleSession,
  clusterId: string,
): Promise<RecoveryMetadata | null> {
  const [primary] = primariesIn(await listNetworkResources(session, clusterId));
  return primary ? recoveryMetadataIn(primary) : null;
}
