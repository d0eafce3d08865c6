import * as z from 'zod';
import { printable } from '../../base/wording.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Machine } from '../../model/inventory.ts';
import { shortageIn, tidy } from './errors.ts';
import { listServers, type NovaServer } from './servers.ts';
import type { OpenStackSession } from './session.ts';
import { awaitsConfirmation, isShelved, stateOf } from './states.ts';
import { tagKeys } from './tags.ts';

/** A server that boots from a volume has none. */
const bootImageSchema = z.object({ id: z.string() });

export async function listMachines(session: OpenStackSession, cluster?: Cluster): Promise<Machine[]> {
  return (await listServers(session)).flatMap((server) => {
    const clusterId = server.metadata?.[tagKeys.cluster];
    return clusterId && (!cluster || cluster.id === clusterId) ? toMachine(session, server, clusterId) : [];
  });
}

export function shelvesWhenOff({ settings }: OpenStackSession, { metadata }: NovaServer): boolean {
  return (metadata?.[tagKeys.powerOff] ?? settings.power_off) === 'shelve';
}

/** A launch deletes such a server itself, unless it was cut off. A failed unshelve has the same fault, and has run. */
function neverHadHost(server: NovaServer): boolean {
  return server['OS-SRV-USG:launched_at'] === null && shortageIn(server.fault?.message ?? '') === 'capacity';
}

export function toMachine(session: OpenStackSession, server: NovaServer, clusterId: string): Machine {
  const { id, status, metadata = {}, fault } = server;
  const state = stateOf(server);
  const addresses = Object.values(server.addresses)
    .flat()
    .toSorted((a, b) => a.version - b.version);
  const address = (type: string): string | null =>
    addresses.find((it) => (it['OS-EXT-IPS:type'] ?? 'fixed') === type)?.addr ?? null;
  const number = Number(metadata[tagKeys.number]);
  const isOdd = state === 'unknown' || awaitsConfirmation(server) || (state === 'stopped' && status !== 'SHUTOFF');
  const reason = state === 'failed' && fault ? `${tidy(fault.message)}.` : isOdd ? `Nova says ${status}.` : null;
  const isIdle = state === 'stopped' && !isShelved(server) && !awaitsConfirmation(server);
  return {
    id,
    clusterId,
    clusterName: metadata[tagKeys.clusterName],
    pool: metadata[tagKeys.pool] ?? '',
    number: Number.isSafeInteger(number) && number > 0 ? number : 0,
    ...(metadata[tagKeys.alias] && { alias: printable(metadata[tagKeys.alias] ?? '') }),
    state,
    reason: reason && printable(reason),
    ...(state === 'failed' && neverHadHost(server) && { reasonKind: 'capacity' }),
    type: server.flavor?.original_name ?? '',
    image: bootImageSchema.safeParse(server.image).data?.id,
    zone: server['OS-EXT-AZ:availability_zone'] || null,
    privateIp: address('fixed'),
    publicIp: address('floating') ?? (tagKeys.direct in metadata ? address('fixed') : null),
    createdAt: server.created.getTime(),
    labelled: true,
    ...(isIdle && shelvesWhenOff(session, server) && { stillBilled: true }),
  };
}
