import { MusterError } from '../../../base/errors.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { findCluster } from '../../../engine/commands/lookup.ts';
import { propose } from '../../../engine/plan/propose.ts';
import { planRevoke } from '../plan/vpn.ts';
import { spokeOfPeer, spokesOf } from '../spokes.ts';
import { askHub } from '../watch/tunnels.ts';
import { noSuchGuest } from './config.ts';

export const rm: Handler = async (session, { args: [hubName = '', name = ''] }) => {
  const hub = findCluster(session, hubName);
  const proposal = await propose(session, hub, `vpn rm ${hub.name} ${name}`, async () => {
    const answer = await askHub(session, hub);
    const { members, tunnelStatus, fault } = answer;
    const spokes = spokesOf(members, tunnelStatus?.wiring);
    const onGateway = (tunnelStatus?.wiring?.peers ?? []).map(spokeOfPeer);
    const meant = [...spokes, ...onGateway].filter(
      (spoke) => spoke.name === name && (spoke.kind !== 'client' || session.sees(name)),
    );
    const ownClients = new Set<string | null>(members.clients.map(({ id }) => id));
    const keys = [...meant.filter(({ id }) => !ownClients.has(id)), ...(hub.vpn?.revoked ?? [])].flatMap((one) =>
      one.name === name && one.publicKey !== null ? [one.publicKey] : [],
    );
    if (keys.length === 0 && meant.length > 0)
      throw new MusterError('usage', `${name} is a cluster, which leaves ${hub.name} with \`muster destroy ${name}\`.`);
    if (keys.length === 0) throw noSuchGuest(answer, name);
    const draft = planRevoke(hub, name, [...new Set(keys)]);
    const doubt = `${name} can still connect, because the gateway is unreachable. ${fault?.message}`;
    return { ...draft, notes: fault ? [doubt] : [] };
  });
  return { kind: 'proposals', proposals: [proposal], warnings: [] };
};
