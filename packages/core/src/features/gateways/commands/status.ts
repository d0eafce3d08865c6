import { type Fault, toFault } from '../../../base/errors.ts';
import { formatDuration, listed } from '../../../base/wording.ts';
import { withCurrentCloud } from '../../../engine/clouds.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { findCluster } from '../../../engine/commands/lookup.ts';
import { type Cell, paragraph, spaced, span, table } from '../../../engine/report/layout.ts';
import type { Line, Report, Tone } from '../../../engine/report/report.ts';
import type { Session } from '../../../engine/session.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { hubSettings, rangeOf } from '../../../model/link.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { findGatewayNode, type GatewayNode, requireGatewayNode } from '../gateway-node.ts';
import { hubRanges, rangesBeyond, spokesOf } from '../spokes.ts';
import { askHub, type HubTunnels, type Tunnel, tunnelsOf } from '../watch/tunnels.ts';

/** Whether a member's cloud sends its gateway what it should. `inPlace` is null if the cloud could not tell. */
interface Routes {
  inPlace: boolean | null;
  missing: string[];
  fault: Fault | null;
}

interface Status extends HubTunnels {
  simulated: boolean;
  endpoint: string | null;
  /** The rule in force, which is the gateway's if it could be asked. */
  clientToClient: boolean;
  /** Whether the gateway has yet to be given the store's rule. */
  ruleIsOld: boolean;
  /** Those that were revoked, where the gateway has not been seen to drop them and cannot be asked. */
  stillToDrop: string[];
  routes: Routes;
  tunnels: (Tunnel & { routes: Routes | null })[];
}

export const status: Handler = async (session, { args: [name] }) => {
  const hubs =
    name === undefined
      ? session.snapshot.clusters.intact().filter((record) => hubSettings(record) && session.sees(record.name))
      : [findCluster(session, name)];
  const found = await Promise.all(hubs.map((hub) => statusOf(session, hub)));
  const faults = found.flatMap(({ hub, fault, routes, tunnels }) => [
    ...[fault ?? routes.fault].flatMap((one) => (one ? `${hub} could not be queried. ${one.message}` : [])),
    ...tunnels.flatMap((one) => (one.routes?.fault ? `${one.name}: ${one.routes.fault.message}` : [])),
  ]);
  const report: Report = {
    json: { hubs: found },
    lines:
      found.length > 0
        ? spaced(...found.map((one) => describe(one, session.clock.now())))
        : paragraph('There is no hub. A template makes one with `network.gateway: hub`.'),
    warnings: [...faults, ...found.flatMap(doubtsOf), ...found.flatMap(fixesFor)],
    outcome: faults.length > 0 ? 'partial' : 'done',
  };
  return { kind: 'report', report };
};

async function statusOf(session: Session, hub: Cluster): Promise<Status> {
  const answer = await askHub(session, hub);
  const { members, gatewayHost, tunnelStatus, fault } = answer;
  const routed = hubRanges(members, spokesOf(members, tunnelStatus?.wiring));
  const withRoutes = async (tunnel: Tunnel): Promise<Status['tunnels'][number]> => {
    const client = members.clients.find(
      ({ name }) => tunnel.inStore && tunnel.kind === 'client' && name === tunnel.name,
    );
    if (!client) return { ...tunnel, routes: null };
    const found = findGatewayNode(session.clouds, withCurrentCloud(client, session.config().clouds));
    return { ...tunnel, routes: await routesOf(client, found, rangesBeyond(members, routed, [rangeOf(client)])) };
  };
  const [routes, tunnels] = await Promise.all([
    gatewayHost ? routesOf(hub, Promise.resolve(gatewayHost), routed) : { inPlace: null, missing: [], fault },
    Promise.all(tunnelsOf(session, answer).tunnels.map(withRoutes)),
  ]);
  const { port, clientToClient: wanted } = members.settings;
  const clientToClient = tunnelStatus?.wiring?.peerToPeer ?? wanted;
  const stillToDrop = [...new Set(tunnelStatus ? [] : hub.vpn?.revoked.map(({ name }) => name))];
  const endpoint = gatewayHost?.node.publicIp ? `${gatewayHost.node.publicIp}:${port}` : null;
  const { simulated } = definitionOf(hub.cloud.provider);
  const ruleIsOld = clientToClient !== wanted;
  return { hub: hub.name, simulated, endpoint, clientToClient, ruleIsOld, stillToDrop, fault, routes, tunnels };
}

async function routesOf(
  member: Cluster,
  found: Promise<GatewayNode | null>,
  wanted: readonly string[],
): Promise<Routes> {
  try {
    const { gateways, cluster, node } = requireGatewayNode(await found, member);
    const { forwards, ranges, address } = await gateways.inspect(cluster, node.id);
    const missing = [
      ...(forwards ? [] : ['forwarding']),
      ...(hubSettings(member) && address === null ? ['its address and port'] : []),
      ...wanted.filter((range) => !ranges.includes(range)),
    ];
    return { inPlace: missing.length === 0, missing, fault: null };
  } catch (error) {
    return { inPlace: null, missing: [], fault: toFault(error) };
  }
}

const tones: Record<Tunnel['state'], Tone> = {
  up: 'good',
  silent: 'busy',
  never: 'busy',
  unwired: 'bad',
  revoked: 'bad',
  unknown: 'faint',
};

function describeRoutes({ inPlace, missing }: Routes): Line[number] {
  if (inPlace === null) return span('unknown', 'faint');
  return inPlace ? span('in place') : span(`lack ${listed(missing)}`, 'bad');
}

function describe({ hub, simulated, endpoint, clientToClient, routes, tunnels }: Status, now: number): Line[] {
  const rule = clientToClient ? 'clients reach each other' : 'clients reach only the hub';
  const rows = tunnels.map((tunnel): Cell[] => [
    tunnel.name,
    tunnel.inStore || tunnel.state === 'revoked' ? tunnel.kind : `${tunnel.kind} (not in this store)`,
    tunnel.ranges.join(', '),
    span(tunnel.state, tones[tunnel.state]),
    tunnel.lastHandshake === null ? null : `${formatDuration(now - tunnel.lastHandshake)} ago`,
    tunnel.routes && describeRoutes(tunnel.routes),
  ]);
  const facts = `${simulated ? ' (simulated)' : ''}  ${endpoint ?? 'no address'}, ${rule}, routes `;
  return [
    [span(hub, 'strong'), span(facts), describeRoutes(routes)],
    ...(rows.length > 0
      ? table(['NAME', 'KIND', 'RANGES', 'TUNNEL', 'HANDSHAKE', 'ROUTES'], rows, '  ')
      : paragraph('  Nothing has joined it.', 'faint')),
  ];
}

function doubtsOf({ hub, stillToDrop }: Status): string[] {
  return stillToDrop.map(
    (name) => `${name} was revoked, but can still connect until the gateway of ${hub} is updated.`,
  );
}

function fixesFor({ hub, ruleIsOld, routes, tunnels }: Status): string[] {
  const isBehind = ({ state, kind }: Tunnel): boolean =>
    state === 'revoked' || (state === 'unwired' && kind !== 'client');
  const names = [
    ...(ruleIsOld || routes.inPlace === false || tunnels.some(isBehind) ? [hub] : []),
    ...tunnels.flatMap((one) =>
      one.routes && (one.routes.inPlace === false || ['unwired', 'never'].includes(one.state)) ? one.name : [],
    ),
  ];
  return names.map((name) => `${name} has an out-of-date tunnel or routes. \`muster up ${name}\` fixes that.`);
}
