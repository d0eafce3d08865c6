import * as z from 'zod';
import { MusterError } from '../../base/errors.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { HubGateway } from '../../model/gateway.ts';
import { hubSettings } from '../../model/link.ts';
import { gatewayOf } from '../../model/template.ts';
import type { Collection } from '../../store/collection.ts';
import type { Store } from '../../store/store.ts';

const departureSchema = z.object({ hubId: z.string(), range: z.string() });
export type DepartedClient = z.infer<typeof departureSchema>;

/** By a client's id. Once its record is gone, only this tells it from a client that another store looks after. */
export function departures(store: Store): Collection<DepartedClient> {
  return store.collection('gateways', 'departures', departureSchema);
}

/** A hub, and all that the store knows of those who join it. */
export interface Members {
  hub: Cluster;
  settings: HubGateway;
  clients: Cluster[];
  departed: Map<string, DepartedClient>;
}

/** An adopted client knows its hub only by name. */
export function isClientOf({ template, link }: Cluster, hub: Pick<Cluster, 'id' | 'name'>): boolean {
  const gateway = gatewayOf(template);
  return gateway?.role === 'client' && (link?.hubId === undefined ? gateway.hub === hub.name : link.hubId === hub.id);
}

/** A hub is its own. */
export async function hubOf(store: Store, member: Cluster): Promise<Cluster | undefined> {
  if (gatewayOf(member.template)?.role !== 'client') return hubSettings(member) && member;
  return (await store.clusters.snapshot()).intact().find((record) => hubSettings(record) && isClientOf(member, record));
}

export async function requireHubOf(store: Store, member: Cluster): Promise<Cluster> {
  const hub = await hubOf(store, member);
  if (hub) return hub;
  const gateway = gatewayOf(member.template);
  const name = gateway?.role === 'client' ? gateway.hub : 'HUB';
  throw new MusterError(
    'refused',
    `${member.name} joins the hub ${name}, whose record in this store is missing or damaged. ` +
      `If \`muster ls\` shows it, run \`muster adopt ${name} --cloud CLOUD\` first.`,
  );
}

export async function membersOf(store: Store, hub: Cluster): Promise<Members> {
  const settings = hubSettings(hub);
  if (!settings)
    throw new MusterError('usage', `${hub.name} is not a hub. A hub's template says \`network.gateway: hub\`.`);
  const collection = await departures(store).snapshot();
  const departed = new Map(
    collection.keys().flatMap((id): [string, DepartedClient][] => {
      const departure = collection.get(id);
      return departure?.hubId === hub.id ? [[id, departure]] : [];
    }),
  );
  const clients = (await store.clusters.snapshot())
    .intact()
    .filter((record) => isClientOf(record, hub) && !departed.has(record.id));
  return { hub, settings, clients, departed };
}

/** With a member's record as a plan would have it. */
export function including(members: Members, member: Cluster): Members {
  if (member.id === members.hub.id) return { ...members, hub: member };
  return { ...members, clients: [...members.clients.filter(({ id }) => id !== member.id), member] };
}
