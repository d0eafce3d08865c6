import * as z from 'zod';
import { MusterError } from '../../base/errors.ts';
import { exponential, poll } from '../../base/retry.ts';
import { unlessMissing } from '../../cloud/http/errors.ts';
import { requireOwned } from '../../cloud/ownership.ts';
import type { Cluster } from '../../model/cluster.ts';
import { listAll } from './pages.ts';
import type { OpenStackSession } from './session.ts';
import { tagKeys } from './tags.ts';

const addressSchema = z.object({ addr: z.string(), version: z.number(), 'OS-EXT-IPS:type': z.string().optional() });

export const serverSchema = z.object({
  id: z.string(),
  status: z.string(),
  created: z.coerce.date(),
  /** Absent from the outline that Nova gives of a server whose cell does not answer. */
  metadata: z.record(z.string(), z.string()).optional(),
  flavor: z.object({ original_name: z.string().optional(), disk: z.number().optional() }).optional(),
  /** An empty text if it boots from a volume. */
  image: z.unknown().optional(),
  /** By network, in the order of the interfaces. */
  addresses: z.record(z.string(), z.array(addressSchema)).default({}),
  fault: z.object({ message: z.string() }).optional(),
  locked: z.boolean().optional(),
  'OS-EXT-STS:task_state': z.string().nullish(),
  'OS-EXT-STS:power_state': z.number().nullish(),
  /** Null if it has never been started. */
  'OS-SRV-USG:launched_at': z.string().nullish(),
  'os-extended-volumes:volumes_attached': z
    .array(z.object({ id: z.string(), delete_on_termination: z.boolean().optional() }))
    .default([]),
  'OS-EXT-AZ:availability_zone': z.string().nullish(),
});
export type NovaServer = z.infer<typeof serverSchema>;

export function serverPath(id: string): string {
  return `/servers/${encodeURIComponent(id)}`;
}

export async function findServer(session: OpenStackSession, id: string): Promise<NovaServer | undefined> {
  return (await unlessMissing(session.get('compute', serverPath(id), z.object({ server: serverSchema }))))?.server;
}

export async function requireOwnServer(session: OpenStackSession, cluster: Cluster, id: string): Promise<NovaServer> {
  const server = await findServer(session, id);
  if (server && !server.metadata)
    throw new MusterError('unavailable', `The Nova cell that holds ${id} is not answering.`);
  return requireOwned(cluster, id, server, ({ metadata }) => metadata?.[tagKeys.cluster]);
}

/** All of the project's, whoever made them. */
export async function listServers(session: OpenStackSession): Promise<NovaServer[]> {
  // With a filter, even by tag, Nova leaves out the servers of a cell that does not answer, and says nothing.
  const servers = await listAll(session, { service: 'compute', path: '/servers/detail', key: 'servers' }, serverSchema);
  if (servers.some(({ metadata }) => !metadata))
    throw new MusterError(
      'unavailable',
      'A Nova cell is not answering, so the list of servers is incomplete. Try again later.',
    );
  // A server that gets its host between two pages can be on both.
  return [...new Map(servers.map((server) => [server.id, server])).values()];
}

export function actOn(session: OpenStackSession, id: string, body: object): Promise<void> {
  return session.send({ service: 'compute', method: 'POST', path: `${serverPath(id)}/action`, body });
}

/** Items of other names stay. */
export function addMetadata(session: OpenStackSession, id: string, metadata: object): Promise<void> {
  const path = `${serverPath(id)}/metadata`;
  return session.send({ service: 'compute', method: 'POST', path, body: { metadata }, repeatable: true });
}

const mostPolls = 60;

/** Polls a server until `hasArrived`, or for about four minutes. Returns the last state read. */
export function watchServer(
  session: OpenStackSession,
  id: string,
  hasArrived: (server: NovaServer) => boolean,
): Promise<NovaServer | undefined> {
  return poll(
    { clock: session.clock, pauseMs: exponential(500, 5000), attempts: mostPolls },
    () => findServer(session, id),
    (server) => !server || hasArrived(server),
  );
}
