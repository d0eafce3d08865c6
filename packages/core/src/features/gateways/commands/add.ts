import { overlap } from '../../../base/cidr.ts';
import { MusterError } from '../../../base/errors.ts';
import { listed } from '../../../base/wording.ts';
import { cidr } from '../../../cloud/config/values.ts';
import { keySchema } from '../../../cloud/wireguard/wiring.ts';
import type { Handler, Input } from '../../../engine/commands/command.ts';
import { findCluster } from '../../../engine/commands/lookup.ts';
import { propose } from '../../../engine/plan/propose.ts';
import { isName, nameRule } from '../../../model/names.ts';
import { requireAdmissible } from '../admission.ts';
import { including } from '../members.ts';
import { planAdmit } from '../plan/vpn.ts';
import { requireNoCapture } from '../site-routes.ts';
import { spokesOf } from '../spokes.ts';
import { askHub } from '../watch/tunnels.ts';

/** This host, loopback, link-local (where clouds keep their metadata service), multicast and reserved. */
const unroutable = ['0.0.0.0/8', '127.0.0.0/8', '169.254.0.0/16', '224.0.0.0/3'];

export const add: Handler = async (session, input) => {
  const [hubName = '', name = ''] = input.args;
  const hub = findCluster(session, hubName);
  if (!isName(name)) throw new MusterError('usage', `That cannot be the name of a laptop or a site. ${nameRule}`);
  const [publicKey, routes] = [keyOf(input), routesOf(input)];
  const command = `vpn add ${hub.name} ${name} --public-key ${publicKey}${routes.length > 0 ? ` --routes ${routes.join(',')}` : ''}`;

  const proposal = await propose(session, hub, command, async () => {
    const answer = await askHub(session, hub);
    if (answer.fault) throw new MusterError(answer.fault.kind, `${hub.name}: ${answer.fault.message}`);
    const { members, gatewayHost, tunnelStatus } = answer;
    if (publicKey === tunnelStatus.publicKey)
      throw new MusterError('refused', `That is the key of ${hub.name} itself. Give the public key of ${name}.`);
    await requireNoCapture(session, members, gatewayHost, routes);
    const spokes = spokesOf(members, tunnelStatus.wiring);
    const draft = planAdmit(members, spokes, { name, publicKey, routes });
    await requireAdmissible(session, including(members, draft.cluster), name, tunnelStatus.wiring);
    const others = spokes.filter((spoke) => spoke.kind !== 'client' && spoke.name !== name).map((spoke) => spoke.name);
    if (!members.settings.clientToClient || routes.length === 0 || others.length === 0) return draft;
    const note = `To reach it, these peers need a new config, from \`muster vpn config ${hub.name} NAME\`: ${listed(others)}.`;
    return { ...draft, notes: [note] };
  });
  return { kind: 'proposals', proposals: [proposal], warnings: [] };
};

/** What was given is never quoted, since it may be a private key. */
function keyOf({ values }: Input): string {
  const given = values.get('public-key')?.trim();
  const key = keySchema.safeParse(given).data;
  if (key !== undefined && !/^A+=$/.test(key)) return key;
  const cause = given === undefined ? '--public-key is missing.' : '--public-key is not a WireGuard key.';
  throw new MusterError('usage', `${cause} Give the 44 characters that \`wg pubkey < PRIVATE_KEY_FILE\` prints.`);
}

function routesOf({ lists }: Input): string[] {
  const routes: string[] = [];
  for (const word of (lists.get('routes') ?? []).flatMap((value) => value.split(','))) {
    const { data: range, error } = cidr.safeParse(word);
    if (range === undefined) throw new MusterError('usage', `--routes: ${error?.issues[0]?.message}`);
    const special = unroutable.find((other) => overlap(other, range));
    if (special)
      throw new MusterError(
        'usage',
        `--routes: ${range} overlaps ${special}, which no tunnel can carry. Give the site's own range.`,
      );
    const overlapping = routes.find((other) => overlap(other, range));
    if (overlapping)
      throw new MusterError('usage', `--routes: ${range} overlaps ${overlapping}. Give each address once.`);
    routes.push(range);
  }
  return routes.toSorted();
}
