import type { Peer, Wiring } from '../../../cloud/wireguard/contract.ts';
import { device, keyFile, preamble } from '../../../cloud/wireguard/layout.ts';

/** Starts the script's last line, which holds the wiring as JSON. */
export const recordMark = '# wiring: ';

// A tunnel adds 60 bytes, and Azure fragments packets of over 1400.
const mtu = 1340;
const mss = mtu - 40;
// With none given, each `wg syncconf` picks a new port, and the hub goes on sending to the old one.
const clientPort = 51_820;
const keepAliveSeconds = 25;

/**
 * For root. It brings the gateway to a checked wiring from any state, and closes a way before it opens one. Its one
 * argument, if any, is the address of a caller that it must not lock out.
 */
export function wiringScript(wiring: Wiring): string {
  const { listenPort, localRange, peers } = wiring;
  return `#!/bin/sh
${preamble}
own=$(ip -4 -o address show to ${localRange} | awk '{ sub("/.*", "", $4); print $4; exit }')
[ -n "$own" ] || { echo 'It has no address in ${localRange}.' >&2; exit 1; }
ranges='${peers.flatMap(({ ranges }) => ranges).join(' ')}'

number() { echo "$1" | awk -F. '{ printf "%.0f", (($1 * 256 + $2) * 256 + $3) * 256 + $4 }'; }
if ip -4 route get "\${1:-}" 2>/dev/null | grep ' dev ' | grep -qv ' dev ${device} '; then
  caller=$(number "$1")
  for range in $ranges; do
    [ $(((caller ^ $(number "\${range%/*}")) >> (32 - \${range#*/}))) = 0 ] || continue
    echo "Muster connects from $1, and routing $range into a tunnel would lock it out. Remove that peer." >&2
    exit 1
  done
fi

nft -f - <<'END'
${rulesOf(wiring)}
END

if ! ip link show ${device} >/dev/null 2>&1; then
  ip link add ${device} type wireguard 2>/dev/null || setsid wireguard-go ${device} </dev/null >/dev/null 2>&1 9>&- ||
    { echo 'Neither its kernel nor wireguard-go could make a WireGuard device.' >&2; exit 1; }
fi
ip link set ${device} mtu ${mtu} up

# Unlike syncconf, pubkey does not quote a key that it cannot read.
wg pubkey <${keyFile} >/dev/null
{
  printf '[Interface]\\nPrivateKey = '
  cat ${keyFile} - <<'END'

ListenPort = ${listenPort ?? clientPort}
${peers.map(sectionOf).join('\n')}
END
} | wg syncconf ${device} /dev/stdin

# Each range is routed the way that its packets come, which satisfies a strict rp_filter.
for range in $ranges; do echo "route replace $range dev ${device} src $own"; done | ip -batch -
for range in $(ip -4 route show dev ${device} | cut -d' ' -f1); do
  case " $ranges " in *" $range "* | *" $range/32 "*) ;; *) ip route delete "$range" dev ${device} ;; esac
done
echo 1 >/proc/sys/net/ipv4/ip_forward

${openingsOf(wiring)}
${recordMark}${JSON.stringify(wiring)}
`;
}

function sectionOf({ publicKey, ranges, endpoint }: Peer): string {
  return [
    '[Peer]',
    `PublicKey = ${publicKey}`,
    ...ranges.map((range) => `AllowedIPs = ${range}`),
    ...(endpoint ? [`Endpoint = ${endpoint}`, `PersistentKeepalive = ${keepAliveSeconds}`] : []),
  ].join('\n');
}

/**
 * One transaction replaces the table, and a drop in it is final whatever other tables accept. The tunnels lead only to
 * the cluster and to each other: never on to the internet or to the cloud's metadata service.
 */
function rulesOf({ localRange, peerToPeer }: Wiring): string {
  const clamp = `tcp flags & syn == syn tcp option maxseg size > ${mss} tcp option maxseg size set ${mss}`;
  return `table inet muster
delete table inet muster
table inet muster {
  chain forward {
    type filter hook forward priority -10
    iifname "${device}" ${clamp}
    oifname "${device}" ${clamp}
    iifname "${device}" oifname "${device}" ${peerToPeer ? 'accept' : 'drop'}
    iifname "${device}" ip daddr != ${localRange} drop
    oifname "${device}" ip saddr != ${localRange} drop
  }
}`;
}

/** For an image whose own firewall is on. The cloud's firewall and Muster's table still apply. */
function openingsOf({ listenPort, localRange }: Wiring): string {
  const port = `${listenPort ?? clientPort}/udp`;
  return `if firewall-cmd --state >/dev/null 2>&1; then
  for scope in --permanent ''; do
    firewall-cmd -q $scope --zone=trusted --change-interface=${device}
    firewall-cmd -q $scope --zone=trusted --change-source=${localRange}
    firewall-cmd -q $scope --add-port=${port}
  done
fi
if ufw status 2>/dev/null | grep -qx 'Status: active'; then
  for rule in 'allow ${port}' 'allow in on ${device}' 'route allow in on ${device}' 'route allow out on ${device}'; do
    ufw $rule >/dev/null
  done
fi`;
}
