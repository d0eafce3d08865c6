import { isDeepStrictEqual } from 'node:util';
import { formatAddress, parseCidr, sizeOf } from '../../../base/cidr.ts';
import { MusterError } from '../../../base/errors.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Change, Draft } from '../../../model/plan.ts';
import type { Members } from '../members.ts';
import type { Guest } from '../schemas.ts';
import { type Spoke, spokeOfGuest } from '../spokes.ts';

function drafted(hub: Cluster, vpn: Cluster['vpn'], change: Change, result: string, show?: string): Draft {
  return {
    cluster: { ...hub, vpn, link: { ...hub.link, joined: false } },
    stages: [[{ kind: 'link', tunnels: true, tell: 'shared', vital: true, ...(show !== undefined && { show }) }]],
    changes: [change],
    notes: [],
    result,
    scope: { pools: [], nodes: [] },
  };
}

/** `spokes` are those that the hub has so far. Asking again for the same guest only checks it, and shows its config. */
export function planAdmit(members: Members, spokes: readonly Spoke[], asked: Omit<Guest, 'address'>): Draft {
  const { hub, settings } = members;
  const { name, publicKey, routes } = asked;
  const { guests = [], revoked = [] } = hub.vpn ?? {};
  const sameName = spokes.find((spoke) => spoke.name === name);
  const [held, ...behind] = sameName?.ranges ?? [];
  const isSame = sameName?.kind !== 'client' && sameName?.publicKey === publicKey && isDeepStrictEqual(behind, routes);
  if (sameName && !isSame) {
    const fix = sameName.kind === 'client' ? '' : `, or revoke that first with \`muster vpn rm ${hub.name} ${name}\``;
    throw new MusterError(
      'refused',
      `${hub.name} has a ${sameName.kind} named ${name} already. Choose another name${fix}.`,
    );
  }
  const duplicate = spokes.find((spoke) => spoke !== sameName && spoke.publicKey === publicKey);
  if (duplicate) {
    const holder = duplicate.kind === 'client' ? "a client's gateway" : duplicate.name;
    throw new MusterError(
      'refused',
      `At ${hub.name}, that key belongs to ${holder}. Each peer needs its own: see \`wg genkey\`.`,
    );
  }

  const guest = { ...asked, address: held?.replace('/32', '') ?? freeAddress(members, spokes) };
  const vpn = {
    guests: [...guests.filter((other) => other.name !== name), guest],
    revoked: revoked.filter((other) => other.publicKey !== publicKey),
  };
  const { kind } = spokeOfGuest(guest);
  const reach = settings.clientToClient ? `${hub.name} and all that have joined it` : hub.name;
  const where = `${guest.address}${routes.length > 0 ? `, with ${routes.join(', ')} behind it` : ''}`;
  const change: Change = sameName
    ? { effect: 'change', subject: name, text: `check that the gateway has this ${kind}, at ${where}` }
    : { effect: 'add', subject: name, text: `admit a ${kind} at ${where}, to reach ${reach}` };
  return drafted(hub, vpn, change, `${hub.name} admits ${name}, at ${guest.address}.`, name);
}

function freeAddress({ hub, settings }: Members, spokes: readonly Spoke[]): string {
  const range = parseCidr(settings.peerRange) ?? { first: 0, bits: 32 };
  const taken = new Set(spokes.flatMap(({ ranges }) => ranges));
  for (let offset = 1; offset < sizeOf(range) - 1; offset++) {
    const address = formatAddress(range.first + offset);
    if (!taken.has(`${address}/32`)) return address;
  }
  throw new MusterError(
    'refused',
    `The peer_range of ${hub.name}, ${settings.peerRange}, has no address left. Free one with \`muster vpn rm\`.`,
  );
}

/** The key stays in the record until the gateway is seen to have dropped it. */
export function planRevoke(hub: Cluster, name: string, publicKeys: readonly string[]): Draft {
  const { guests = [], revoked = [] } = hub.vpn ?? {};
  const vpn = {
    guests: guests.filter((guest) => guest.name !== name),
    revoked: [
      ...revoked.filter(({ publicKey }) => !publicKeys.includes(publicKey)),
      ...publicKeys.map((publicKey) => ({ name, publicKey })),
    ],
  };
  const change: Change = { effect: 'remove', subject: name, text: 'revoke its key, which cuts it off at once' };
  return drafted(hub, vpn, change, `${hub.name} no longer admits ${name}.`);
}
