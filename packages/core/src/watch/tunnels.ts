import { type Fault, toFault } from '../base/errors.ts';
import { withCurrentCloud } from '../cloud/clouds.ts';
import { type Members, membersOf } from '../gateways/members.ts';
import { findPost, type Post, requirePost, withTunnels } from '../gateways/post.ts';
import { nameShown } from '../gateways/ranges.ts';
import { type Spoke, spokeOfPeer, spokesOf } from '../gateways/spokes.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Session } from '../session.ts';
import type { Sounding } from '../setup/gateway/contract.ts';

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

export type Answer =
  | { members: Members; post: Post; sounding: Sounding; fault: null }
  | { members: Members; post: Post | null; sounding: null; fault: Fault };

/** Asks a hub's gateway what it has, over SSH. Changes nothing. */
export async function askHub(
  session: Session,
  record: Cluster,
  signal = new AbortController().signal,
): Promise<Answer> {
  const { store, clock, clouds } = session;
  const hub = withCurrentCloud(record, session.config().clouds);
  const members = membersOf(store, hub);
  let post: Post | null = null;
  try {
    post = requirePost(await findPost(clouds, hub), hub);
    const sounding = await withTunnels(post, { store, clock, signal, limitMs: answerMs }, (tunnels) => tunnels.sound());
    return { members, post, sounding, fault: null };
  } catch (error) {
    return { members, post, sounding: null, fault: toFault(error) };
  }
}

/** Throws only for a cluster that is no hub. */
export async function surveyTunnels(session: Session, hub: Cluster, signal?: AbortSignal): Promise<HubTunnels> {
  return tunnelsOf(session, await askHub(session, hub, signal));
}

export function tunnelsOf({ clock, sees }: Session, { members, sounding, fault }: Answer): HubTunnels {
  const spokes = spokesOf(members, sounding?.wiring);
  const lingering = (sounding?.wiring?.peers ?? [])
    .map(spokeOfPeer)
    .filter(({ publicKey, id }) => !spokes.some((spoke) => spoke.publicKey === publicKey || (id && spoke.id === id)));
  const tunnels = [...spokes, ...lingering].map((spoke): Tunnel => {
    const live = sounding?.handshakes.get(spoke.publicKey ?? '');
    const { sinceMs = null, receivedBytes = 0, sentBytes = 0 } = live ?? {};
    const heard = sinceMs === null ? 'never' : sinceMs <= sessionMs ? 'up' : 'silent';
    return {
      name: nameShown(spoke, sees),
      kind: spoke.kind,
      ranges: spoke.ranges,
      state: !sounding ? 'unknown' : lingering.includes(spoke) ? 'revoked' : live ? heard : 'unwired',
      lastHandshake: sinceMs === null ? null : clock.now() - sinceMs,
      receivedBytes,
      sentBytes,
      inStore: !spoke.foreign,
    };
  });
  return { hub: members.hub.name, fault, tunnels };
}
