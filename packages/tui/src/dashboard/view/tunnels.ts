import { columns, formatAge, type Line, paragraph, spaced, span, type Tone } from '@muster/core';
import type { HubTunnels, Tunnel } from '@muster/core/features/gateways';
import type { State } from '../state/state.ts';
import { styled, type StyledLine } from './theme.ts';

type Known = Pick<State, 'hubs' | 'now'>;

/** All the tunnels of a hub, or the one of a client. */
function tunnelsAt({ hubs }: Known, cluster: string): HubTunnels | undefined {
  const isOwn = ({ kind, name, inStore }: Tunnel): boolean => kind === 'client' && inStore && name === cluster;
  const joined = hubs.find(({ tunnels }) => tunnels.some(isOwn));
  return joined ? { ...joined, tunnels: joined.tunnels.filter(isOwn) } : hubs.find(({ hub }) => hub === cluster);
}

function handshakeOf({ state, lastHandshake }: Tunnel, now: number): string {
  if (state === 'unknown') return 'unknown';
  return lastHandshake === null ? 'never' : `${formatAge(Math.max(0, now - lastHandshake))} ago`;
}

/** A laptop that is shut is no fault. */
function toneOf({ state, kind }: Tunnel): Tone {
  if (state === 'up') return 'good';
  return state === 'unknown' || (kind === 'laptop' && (state === 'silent' || state === 'never')) ? 'faint' : 'bad';
}

/** For the end of a cluster's row, where 80 columns leave room for a dozen characters. */
export function tunnelsInBrief(known: Known, cluster: string): StyledLine {
  const found = tunnelsAt(known, cluster);
  if (!found) return [];
  const { hub, fault, tunnels } = found;
  if (fault) return [styled('  vpn unknown', 'bad')];
  const tone = tunnels.some((tunnel) => toneOf(tunnel) === 'bad') ? 'bad' : 'faint';
  const [own] = tunnels;
  if (own && hub !== cluster) return [styled(`  vpn ${handshakeOf(own, known.now)}`, tone)];
  return [styled(`  vpn ${tunnels.filter(({ state }) => state === 'up').length}/${tunnels.length} up`, tone)];
}

export function tunnelDetails(known: Known, cluster: string): Line[] {
  const found = tunnelsAt(known, cluster);
  if (!found) return [];
  const { hub, fault, tunnels } = found;
  const rows = tunnels.map((tunnel) => [
    hub === cluster ? tunnel.name : hub,
    hub === cluster ? tunnel.kind : 'hub',
    span(tunnel.state, toneOf(tunnel)),
    handshakeOf(tunnel, known.now),
  ]);
  const heading = ['TUNNEL', 'KIND', 'STATE', 'HANDSHAKE'].map((title) => span(title, 'faint'));
  return spaced(
    rows.length > 0 ? columns([heading, ...rows]) : [],
    fault ? paragraph(`The hub ${hub} could not be reached. ${fault.message}`, 'bad') : [],
  );
}
