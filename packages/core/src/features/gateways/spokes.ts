import { overlap } from '../../base/cidr.ts';
import type { Peer, Wiring } from '../../cloud/wireguard/contract.ts';
import { rangeOf } from '../../model/link.ts';
import type { Members } from './members.ts';
import type { Guest } from './schemas.ts';

/** One far end of a hub. */
export interface Spoke {
  kind: 'client' | 'laptop' | 'site';
  name: string;
  /** Of a client. */
  id: string | null;
  /** Null for a client whose gateway has not been reached. */
  publicKey: string | null;
  /** A laptop's or a site's own address comes first. */
  ranges: string[];
  /** Only the gateway knows of it, and not this store. */
  foreign: boolean;
}

export function spokeOfGuest({ name, publicKey, address, routes }: Guest): Spoke {
  const kind = routes.length > 0 ? 'site' : 'laptop';
  return { kind, name, id: null, publicKey, ranges: [`${address}/32`, ...routes], foreign: false };
}

function labelOf({ kind, name, id }: Spoke): string {
  return [kind, name, ...(id === null ? [] : [id])].join(' ');
}

export function spokeOfPeer({ label, publicKey, ranges }: Peer): Spoke {
  const [word, name = 'unnamed', id = null] = label.split(' ');
  return { kind: word === 'client' || word === 'site' ? word : 'laptop', name, id, publicKey, ranges, foreign: true };
}

/** All that a hub should have. Of the peers that its gateway has now, one goes only if the store says that it must. */
export function spokesOf({ hub, clients, departed }: Members, present: Wiring | null = null): Spoke[] {
  const { guests = [], revoked = [] } = hub.vpn ?? {};
  const found = (present?.peers ?? []).map(spokeOfPeer);
  const own = [
    ...clients.map((client): Spoke => {
      const { id, name, link } = client;
      const publicKey = link?.publicKey ?? found.find((spoke) => spoke.id === id)?.publicKey ?? null;
      return { kind: 'client', name, id, publicKey, ranges: [rangeOf(client)], foreign: false };
    }),
    ...guests.map(spokeOfGuest),
  ];
  const isAccountedFor = ({ id, publicKey }: Spoke): boolean =>
    [...own, ...revoked].some((known) => known.publicKey === publicKey) ||
    (id !== null && (departed.has(id) || own.some((known) => known.id === id)));
  return [...own, ...found.filter((spoke) => !isAccountedFor(spoke))].toSorted(
    (a, b) => a.kind.localeCompare(b.kind) || a.name.localeCompare(b.name, 'en'),
  );
}

/** What the hub's cloud sends to its gateway. All laptops share one route. */
export function hubRanges({ settings }: Members, spokes: readonly Spoke[]): string[] {
  const ranges = spokes.flatMap((spoke) =>
    spoke.kind === 'client' ? spoke.ranges : [settings.peerRange, ...spoke.ranges.slice(1)],
  );
  return [...new Set(ranges)].toSorted();
}

/** What lies beyond the tunnel of a spoke, behind which lies `own`. `routed` is what `hubRanges` gave. */
export function rangesBeyond({ hub, settings }: Members, routed: readonly string[], own: readonly string[]): string[] {
  const others = settings.clientToClient ? routed.filter((range) => !own.some((mine) => overlap(mine, range))) : [];
  return [rangeOf(hub), ...others].toSorted();
}

export function hubWiring({ hub, settings }: Members, spokes: readonly Spoke[]): Wiring {
  return {
    listenPort: settings.port,
    localRange: rangeOf(hub),
    peerToPeer: settings.clientToClient,
    peers: spokes.flatMap((spoke) =>
      spoke.publicKey === null ? [] : [{ publicKey: spoke.publicKey, ranges: spoke.ranges, label: labelOf(spoke) }],
    ),
  };
}
