import { type Fault, toFault } from '../../../base/errors.ts';
import type { TunnelStatus } from '../../../cloud/wireguard/contract.ts';
import { withCurrentCloud } from '../../../engine/clouds.ts';
import type { Session } from '../../../engine/session.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { findGatewayNode, type GatewayNode, requireGatewayNode, withTunnels } from '../gateway-node.ts';
import { type Members, membersOf } from '../members.ts';
import { nameShown } from '../ranges.ts';
import { type Spoke, spokeOfPeer, spokesOf } from '../spokes.ts';

/** WireGuard shakes hands every two minutes, and gives a session up after three. */
export const sessionMs = 180_000;

const answerMs = 30_000;

export interface Tunnel extends Pick<Spoke, 'name' | 'kind' | 'ranges'> {
  /** `unwired` is one that the gateway lacks, and `revoked` one that it should have dropped. */
  state: 'up' | 'silent' | 'never' | 'unwired' | 'revoked' | 'unknown';
  /** When, by this machine's clock. */
  lastHandshake: number | null;
  receivedBytes: number;
  sentBytes: number;
  /** False for one that only the gateway knows of. */
  inStore: boolean;
}

export interface HubTunnels {
  hub: string;
  /** Why its gateway could not be asked. The tunnels are then those that the store knows of. */
  fault: Fault | null;
  tunnels: Tunnel[];
}

export type GatewayAnswer =
  | { members: Members; gatewayHost: GatewayNode; tunnelStatus: TunnelStatus; fault: null }
  | { members: Members; gatewayHost: GatewayNode | null; tunnelStatus: null; fault: Fault };

/** Asks a hub's gateway what it has, over SSH. Changes nothing. */
export async function askHub(
  session: Session,
  record: Cluster,
  signal = new AbortController().signal,
): Promise<GatewayAnswer> {
  const { store, clock, clouds } = session;
  const hub = withCurrentCloud(record, session.config().clouds);
  const members = await membersOf(store, hub);
  let gatewayHost: GatewayNode | null = null;
  try {
    gatewayHost = requireGatewayNode(await findGatewayNode(clouds, hub), hub);
    const tunnelStatus = await withTunnels(gatewayHost, { store, clock, signal, limitMs: answerMs }, (tunnels) =>
      tunnels.status(),
    );
    return { members, gatewayHost, tunnelStatus, fault: null };
  } catch (error) {
    return { members, gatewayHost, tunnelStatus: null, fault: toFault(error) };
  }
}

/** Throws only for a cluster that is no hub. */
export async function surveyTunnels(session: Session, hub: Cluster, signal?: AbortSignal): Promise<HubTunnels> {
  return tunnelsOf(session, await askHub(session, hub, signal));
}

export function tunnelsOf({ clock, sees }: Session, { members, tunnelStatus, fault }: GatewayAnswer): HubTunnels {
  const spokes = spokesOf(members, tunnelStatus?.wiring);
  const lingering = (tunnelStatus?.wiring?.peers ?? [])
    .map(spokeOfPeer)
    .filter(({ publicKey, id }) => !spokes.some((spoke) => spoke.publicKey === publicKey || (id && spoke.id === id)));
  const tunnels = [...spokes, ...lingering].map((spoke): Tunnel => {
    const live = tunnelStatus?.handshakes.get(spoke.publicKey ?? '');
    const { sinceMs = null, receivedBytes = 0, sentBytes = 0 } = live ?? {};
    const heard = sinceMs === null ? 'never' : sinceMs <= sessionMs ? 'up' : 'silent';
    return {
      name: nameShown(spoke, sees),
      kind: spoke.kind,
      ranges: spoke.ranges,
      state: !tunnelStatus ? 'unknown' : lingering.includes(spoke) ? 'revoked' : live ? heard : 'unwired',
      lastHandshake: sinceMs === null ? null : clock.now() - sinceMs,
      receivedBytes,
      sentBytes,
      inStore: !spoke.foreign,
    };
  });
  return { hub: members.hub.name, fault, tunnels };
}
