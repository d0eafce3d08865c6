import { parseCidr } from '../base/cidr.ts';
import { cidr, flag, scalar, wholeNumber } from '../cloud/config/values.ts';
import { type Gateway, gatewayPool } from '../model/gateway.ts';
import { isName, nameRule } from '../model/names.ts';
import type { Pool } from '../model/template.ts';
import type { Section } from './section.ts';

const usualHub = { role: 'hub', port: 51820, clientToClient: false, peerRange: '100.64.0.0/24' } as const;
const forms = 'Write `gateway: hub`, or `gateway: {join: HUB}`.';

const bareHub = scalar('a kind of gateway', forms, (value) => (value === 'hub' ? usualHub : undefined));
const hubName = scalar("a cluster's name", nameRule, (value) => (isName(value) ? value : undefined));
const peerRange = cidr.refine(
  (value) => (parseCidr(value)?.bits ?? 0) <= 30,
  'This range is too small to give a laptop an address. Choose a /30 or larger.',
);

/** Reads the key `gateway` of a network. */
export function readGateway(network: Section): Gateway | undefined {
  if (!network.holdsKeys('gateway')) return network.optional('gateway', bareHub);
  const section = network.section('gateway');
  const gateway = section.has('join') ? readClient(section) : readHub(section);
  section.close();
  return gateway;
}

function readClient(section: Section): Gateway | undefined {
  if (section.has('hub')) section.report(['hub'], 'A hub cannot join another. Remove `hub` or `join`.');
  for (const key of ['client_to_client', 'port', 'peer_range'].filter((candidate) => section.has(candidate)))
    section.report([key], "Only a hub has this setting. Move it to the hub's template.");
  const hub = section.optional('join', hubName);
  return hub === undefined ? undefined : { role: 'client', hub };
}

function readHub(section: Section): Gateway {
  if (!section.has('hub') || section.optional('hub', flag) === false)
    section.report(['hub'], 'A gateway must either be a hub or join one. Write `hub: true`, or `join: HUB`.');
  return {
    role: 'hub',
    port: section.optional('port', wholeNumber('a port', 1, 65535)) ?? usualHub.port,
    clientToClient: section.optional('client_to_client', flag) ?? usualHub.clientToClient,
    peerRange: section.optional('peer_range', peerRange) ?? usualHub.peerRange,
  };
}

/** What the gateway's pool has unless it says otherwise. */
export const gatewayDefaults = { count: 1, size: 'small', image: 'ubuntu-24.04' } as const;

/** Holds the gateway's pool to one public node that the cloud will not take back. */
export function asGatewayPool(pool: Pool, section: Section): Pool {
  for (const key of ['count', 'required', 'min', 'max'] as const) {
    if (section.has(key) && pool[key] !== 1)
      section.report([key], `The pool ${gatewayPool} always has one node. Remove this key.`);
  }
  if (pool.spot)
    section.report(
      ['spot'],
      'A gateway cannot be a spot machine, because the cloud could reclaim it at any time. Remove this key.',
    );
  if (section.has('public_ip') && !pool.publicIp)
    section.report(['public_ip'], 'A gateway needs a public address. Remove this key.');
  return { ...pool, count: 1, required: null, min: 1, max: 1, publicIp: true };
}
