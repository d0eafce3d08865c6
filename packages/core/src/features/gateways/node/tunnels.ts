import { MusterError } from '../../../base/errors.ts';
import { jsonOf } from '../../../base/json.ts';
import { printable } from '../../../base/wording.ts';
import type { TunnelStatus, Tunnels, Wiring } from '../../../cloud/wireguard/contract.ts';
import { device, keyFile, preamble, takeLock, wiringFile } from '../../../cloud/wireguard/layout.ts';
import { keySchema, wiringSchema } from '../../../cloud/wireguard/wiring.ts';
import type { Node } from '../../../model/node.ts';
import { rootCommand } from '../../../ssh/as-root.ts';
import type { ClusterSsh } from '../../../ssh/contract.ts';
import { recordMark, wiringScript } from './wiring-script.ts';

const notPrepared = 73;
const opening = `${preamble}
[ -s ${keyFile} ] && command -v wg >/dev/null || exit ${notPrepared}`;

// Never `wg show dump` or `showconf`, which print the private key. Lines are tagged, since a login may print its own.
const tunnelStatus = `${opening}
key=$(wg pubkey <${keyFile})
echo
echo "key $key"
[ ! -e ${wiringFile} ] || tail -n 1 ${wiringFile}
if ip link show ${device} >/dev/null 2>&1; then
  wg show ${device} latest-handshakes | sed 's/^/handshake /'
  wg show ${device} transfer | sed 's/^/transfer /'
fi
echo "now $(date +%s)"`;

// The script is run only if all of it came, and kept only if it worked.
const rewiring = `${opening}
umask 077
${takeLock}
cat >${wiringFile}.new
tail -n 1 ${wiringFile}.new | grep -q '^${recordMark}{.*]}$'
sh ${wiringFile}.new "\${1%% *}" </dev/null
sync ${wiringFile}.new
mv ${wiringFile}.new ${wiringFile}
sync ${wiringFile}`;

export function openTunnels(reach: ClusterSsh, node: Node, signal: AbortSignal): Tunnels {
  async function run(script: string, task: string, input = ''): Promise<string> {
    // sudo would drop the variable, whose first word is the address that Muster comes from.
    const command = `${rootCommand(['sh', '-c', script, 'sh'])} "$SSH_CONNECTION"`;
    const { code, stdout, stderr } = await reach.run(node, command, { signal, input });
    if (code === 0) return stdout;
    if (code === notPrepared)
      throw new MusterError(
        'unavailable',
        `${node.name} has no WireGuard key: its first boot has not ended, or could not install wireguard-tools and nftables.\n` +
          'See /var/log/cloud-init-output.log on it. It tries again at each boot.',
      );
    const reason = printable(stderr.trim().split('\n').slice(-3).join(' ').slice(-500)) || `it ended with ${code}.`;
    const fix = reason.includes('sudo') ? '\nIts login needs sudo with no password.' : '';
    throw new MusterError('conflict', `${node.name} could not ${task}: ${reason}${fix}`);
  }

  return {
    status: async () => readTunnelStatus(node, await run(tunnelStatus, 'show its tunnels')),
    async wire(wiring) {
      await run(rewiring, 'set its tunnels up', wiringScript(checked(node, wiring)));
    },
  };
}

function checked(node: Node, wiring: Wiring): Wiring {
  const { data, error } = wiringSchema.safeParse(wiring);
  if (data) return data;
  const faults = error.issues.slice(0, 3).map(({ path, message }) => `${path.join('.')} ${message}`);
  throw new MusterError('invalid', `The tunnels of ${node.name} were left as they are: ${faults.join('; ')}.`);
}

function readTunnelStatus(node: Node, output: string): TunnelStatus {
  const lines = output.split(/\r?\n/);
  const after = (tag: string): string[] =>
    lines.flatMap((line) => (line.startsWith(tag) ? line.slice(tag.length) : []));
  const rows = (tag: string): Map<string, number[]> =>
    new Map(after(tag).map((row) => [row.slice(0, row.indexOf('\t')), row.split('\t').slice(1).map(Number)]));

  const publicKey = keySchema.safeParse(after('key ').at(-1)).data;
  const now = Number(after('now ').at(-1));
  const record = after(recordMark).at(-1);
  const wiring = record === undefined ? null : wiringSchema.safeParse(jsonOf(record)).data;
  if (publicKey === undefined || !Number.isFinite(now) || wiring === undefined)
    throw new MusterError(
      'conflict',
      `${node.name} showed its tunnels in a form that Muster cannot read. If ${wiringFile} was edited, delete it and try again.`,
    );

  const transfers = rows('transfer ');
  const handshakes: TunnelStatus['handshakes'] = new Map();
  for (const [key, [at]] of rows('handshake ')) {
    const [receivedBytes, sentBytes] = transfers.get(key) ?? [];
    const sinceMs = at ? Math.max(0, now - at) * 1000 : null;
    handshakes.set(key, { sinceMs, receivedBytes: receivedBytes || 0, sentBytes: sentBytes || 0 });
  }
  return { publicKey, wiring, handshakes };
}
