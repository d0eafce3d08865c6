import { blueprintIn } from '../../../cloud/recovery-tags.ts';
import type { Blueprint } from '../../../model/blueprint.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { NetworkStack } from '../../../model/inventory.ts';
import type { Session } from '../session.ts';
import { ownerOf, tagKeys } from '../tags.ts';
import { anchorsIn, listHoldings } from './resources.ts';

export async function listNetworks(session: Session, cluster?: Cluster): Promise<NetworkStack[]> {
  return anchorsIn(await listHoldings(session, cluster?.id)).map((anchor) => ({
    id: anchor.uuid,
    clusterId: ownerOf(anchor),
    clusterName: anchor.tags[tagKeys.clusterName],
    state: anchor.isReady ? 'ready' : 'creating',
    reason: null,
  }));
}

export async function recall(session: Session, clusterId: string): Promise<Blueprint | null> {
  const [anchor] = anchorsIn(await listHoldings(session, clusterId));
  return anchor ? blueprintIn(anchor) : null;
}
