import { type ApiNetwork, type ApiResource, groupSchema, networkSchema } from '../replies.ts';
import type { CloudscaleSession } from '../session.ts';
import { listOwned, tagKeys } from '../tags.ts';

/** What `prepare` makes. */
export interface NetworkResources {
  networks: ApiNetwork[];
  groups: ApiResource[];
}

/** Of one cluster, or of all. */
export async function listNetworkResources(session: CloudscaleSession, clusterId?: string): Promise<NetworkResources> {
  const [networks, groups] = await Promise.all([
    listOwned(session, 'networks', networkSchema, clusterId),
    listOwned(session, 'server-groups', groupSchema, clusterId),
  ]);
  return { networks, groups };
}

/** The resource that represents a cluster in its project, and holds its recovery metadata. */
export interface PrimaryResource extends ApiResource {
  path: 'networks' | 'server-groups';
  isReady: boolean;
}

/** Its network or, if it joins the networks of others, a server group of no pool, which stays empty and is free. */
export function primariesIn({ networks, groups }: NetworkResources): PrimaryResource[] {
  return [
    ...networks.map((network) => ({ ...network, path: 'networks' as const, isReady: network.subnets.length > 0 })),
    ...groups
      .filter(({ tags }) => !(tagKeys.pool in tags))
      .map((group) => ({ ...group, path: 'server-groups' as const, isReady: true })),
  ].toSorted((a, b) => Number(b.isReady) - Number(a.isReady));
}
