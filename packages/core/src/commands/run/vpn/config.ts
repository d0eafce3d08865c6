import { MusterError } from '../../../base/errors.ts';
import { suggest } from '../../../base/suggest.ts';
import { guestConfig } from '../../../gateways/guest-config.ts';
import { spokesOf } from '../../../gateways/spokes.ts';
import { paragraph } from '../../../report/layout.ts';
import { type Answer, askHub } from '../../../watch/tunnels.ts';
import type { Handler } from '../../command.ts';
import { findCluster } from '../../lookup.ts';

export const config: Handler = async (session, { args: [hubName = '', name = ''] }) => {
  const hub = findCluster(session, hubName);
  const answer = await askHub(session, hub);
  const { members, post, sounding, fault } = answer;
  const spokes = spokesOf(members, sounding?.wiring);
  const guest = spokes.find((spoke) => spoke.name === name && spoke.kind !== 'client');
  if (!guest) throw noSuchGuest(answer, name);

  // What the record has of a gateway that has been replaced since would make a config that cannot work.
  const recorded = post === null || post.node.id === hub.link?.machineId ? hub.link : undefined;
  const publicKey = sounding?.publicKey ?? recorded?.publicKey;
  const address = sounding?.wiring && post?.node.publicIp;
  const endpoint = address ? `${address}:${members.settings.port}` : recorded?.endpoint;
  if (publicKey === undefined || endpoint === undefined)
    throw new MusterError(
      'refused',
      `The gateway of ${hub.name} has not been set up. Run \`muster up ${hub.name}\` first.`,
    );
  const made = guestConfig(members, spokes, guest, { publicKey, endpoint });
  const lacks = sounding && !sounding.handshakes.has(guest.publicKey ?? '');
  const warnings = [
    ...(fault ? [`This is from the store, since the gateway could not be asked. ${fault.message}`] : []),
    ...(lacks ? [`The gateway does not admit ${name} yet. Run \`muster up ${hub.name}\`.`] : []),
  ];
  const json = { hub: hub.name, name, ...made };
  return { kind: 'report', report: { json, lines: paragraph(made.config), warnings, outcome: 'done' } };
};

export function noSuchGuest({ members, sounding, fault }: Answer, name: string): MusterError {
  const { hub } = members;
  if (fault)
    return new MusterError(
      fault.kind,
      `This store knows of no ${name} at ${hub.name}, whose gateway could not be asked. ${fault.message}`,
    );
  const names = spokesOf(members, sounding.wiring).flatMap((spoke) => (spoke.kind === 'client' ? [] : spoke.name));
  const fix = names.length > 0 ? suggest(name, names) : '`muster vpn add` admits one.';
  return new MusterError('usage', `${hub.name} has no laptop or site named ${name}. ${fix}`);
}
