import * as z from 'zod';
import type { Named } from '../find-one.ts';
import { microversions, type Session } from './session.ts';

const listSchema = z.object({ server_groups: z.array(z.object({ id: z.string(), name: z.string() })) });

/** A server group has neither tags nor a description, so its name holds the cluster's whole id. */
export function serverGroupName(clusterId: string, pool: string): string {
  return `muster-${clusterId}-${pool}`;
}

export async function listServerGroups(session: Session, clusterId: string): Promise<Named[]> {
  const { server_groups: groups } = await session.get('compute', '/os-server-groups', listSchema);
  return groups
    .filter(({ name }) => name.startsWith(serverGroupName(clusterId, '')))
    .toSorted((a, b) => a.id.localeCompare(b.id));
}

export async function createServerGroup(session: Session, name: string, isSoft: boolean): Promise<void> {
  const policy = isSoft ? 'soft-anti-affinity' : 'anti-affinity';
  const rule = (await session.microversion()) < microversions.groupPolicy ? { policies: [policy] } : { policy };
  const body = { server_group: { name, ...rule } };
  await session.send({ service: 'compute', method: 'POST', path: '/os-server-groups', body });
}
