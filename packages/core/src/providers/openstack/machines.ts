import type { Cluster } from '../../model/cluster.ts';
import { MusterError } from '../../model/errors.ts';
import type { Machine } from '../../model/inventory.ts';
import { printable } from '../../model/wording.ts';
import { tidy } from './errors.ts';
import { listAll } from './pages.ts';
import { type Server, serverSchema } from './servers.ts';
import type { Session } from './session.ts';
import { isShelved, stateOf } from './states.ts';
import { tagKeys } from './tags.ts';

export async function listMachines(session: Session, cluster?: Cluster): Promise<Machine[]> {
  // With a filter, even by tag, Nova leaves out the servers of a cell that does not answer, and says nothing.
  const servers = await listAll(session, { service: 'compute', path: '/servers/detail', key: 'servers' }, serverSchema);
  if (servers.some(({ metadata }) => !metadata))
    throw new MusterError(
      'unavailable',
      'A part of Nova is not answering, so its list of servers is not whole. Try again later.',
    );
  // One that gets its host between two pages can be on both.
  return [...new Map(servers.map((server) => [server.id, server])).values()].flatMap((server) => {
    const clusterId = server.metadata?.[tagKeys.cluster];
    return clusterId && (!cluster || cluster.id === clusterId) ? toMachine(session, server, clusterId) : [];
  });
}

export function shelvesWhenOff({ settings }: Session, { metadata }: Server): boolean {
  return (metadata?.[tagKeys.powerOff] ?? settings.power_off) === 'shelve';
}

function toMachine(session: Session, server: Server, clusterId: string): Machine {
  const { id, status, metadata = {}, fault } = server;
  const state = stateOf(server);
  const addresses = Object.values(server.addresses)
    .flat()
    .toSorted((a, b) => a.version - b.version);
  const address = (type: string): string | null =>
    addresses.find((it) => (it['OS-EXT-IPS:type'] ?? 'fixed') === type)?.addr ?? null;
  const number = Number(metadata[tagKeys.number]);
  const isOdd = state === 'unknown' || (state === 'stopped' && status !== 'SHUTOFF');
  const reason = state === 'failed' && fault ? `${tidy(fault.message)}.` : isOdd ? `Nova says ${status}.` : null;
  return {
    id,
    clusterId,
    clusterName: metadata[tagKeys.clusterName],
    pool: metadata[tagKeys.pool] ?? '',
    number: Number.isSafeInteger(number) && number > 0 ? number : 0,
    state,
    reason: reason && printable(reason),
    type: server.flavor?.original_name ?? '',
    zone: server['OS-EXT-AZ:availability_zone'] || null,
    privateIp: address('fixed'),
    publicIp: address('floating') ?? (tagKeys.direct in metadata ? address('fixed') : null),
    createdAt: server.created.getTime(),
    labelled: true,
    ...(state === 'stopped' && shelvesWhenOff(session, server) && !isShelved(server) && { stillBilled: true }),
  };
}
