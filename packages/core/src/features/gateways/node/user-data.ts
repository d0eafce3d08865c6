import { createHash } from 'node:crypto';
import { folder, keyFile, takeLock, wiringFile } from '../../../cloud/wireguard/layout.ts';
import { gatewayPackagesScript } from '../../../cloud/wireguard/packages.ts';

const atEveryBoot = `${gatewayPackagesScript}umask 077
mkdir -p ${folder}
${takeLock}
if [ ! -s ${keyFile} ]; then
  wg genkey >${keyFile}.new
  sync ${keyFile}.new
  mv ${keyFile}.new ${keyFile}
fi
mkdir -p /etc/sysctl.d
echo net.ipv4.ip_forward=1 >/etc/sysctl.d/zz-muster-gateway.conf
echo 1 >/proc/sys/net/ipv4/ip_forward
[ ! -e ${wiringFile} ] || sh ${wiringFile}`;

// cloud-init runs this folder at each boot: after the user's packages, and before the user's scripts and runcmd.
const cloudConfig = `#cloud-config
write_files:
  - path: /var/lib/cloud/scripts/per-boot/00-muster-gateway
    permissions: '0700'
    content: |
${atEveryBoot.replaceAll(/^/gm, '      ')}
`;

// A part's own rule says how it joins those before it, so Muster's comes last. Its file is put first, since
// cloud-init writes no more files after one that fails.
const ownPart = `Content-Type: text/cloud-config
Merge-Type: list(prepend)+dict(no_replace,recurse_list)+str()

${cloudConfig}`;

/** What a gateway is launched with. It holds no key and no peer, and the same input gives the same text. */
export function gatewayUserData(usersOwn: string | null): string {
  const theirs = usersOwn?.replace(/^\uFEFF/, '') ?? '';
  if (theirs.trim() === '') return cloudConfig;
  const boundary = `muster-${createHash('sha256').update(theirs).digest('hex').slice(0, 24)}`;
  const parts = [partOf(theirs), ownPart].map((part) => `--${boundary}\n${part}\n`).join('');
  return `Content-Type: multipart/mixed; boundary="${boundary}"\nMIME-Version: 1.0\n\n${parts}--${boundary}--\n`;
}

/** cloud-init walks nested messages, and tells the kind of a `text/plain` part by its first line. */
function partOf(text: string): string {
  if (/^(?:From |[\w-]+:)/.test(text) && /mime-version:/i.test(text.slice(0, 4096))) return text;
  const type = 'Content-Type: text/plain; charset="utf-8"';
  if (/^\p{ASCII}*$/u.test(text)) return `${type}\n\n${text}`;
  // Python's mail parser garbles any other character of a part that is not encoded.
  const encoded = Buffer.from(text).toString('base64').replaceAll(/.{76}/g, '$&\n');
  return `${type}\nContent-Transfer-Encoding: base64\n\n${encoded}`;
}
