# Loads Muster's nftables table, now and at every boot, unless that would lock Muster out.
# It reads CLUSTER, PUBLIC_IP, muster_connection (as in SSH_CONNECTION), and the lists SSH_FROM, NODES, TRUSTED and OPEN_PORTS.
set -f
matches() { printf '%s\n' "$1" | grep -qxE "$2"; }
family() { case $1 in *:*) echo ip6 ;; *) echo ip ;; esac; }

for range in $TRUSTED; do
  matches "$range" '(([0-9]+\.){3}[0-9]+|[0-9a-fA-F:]*:[0-9a-fA-F:]*)(/[0-9]+)?' ||
    fail "firewall_trusted_ranges: $range is not an address range. Write it like 192.168.0.0/24."
done
for port in $OPEN_PORTS; do
  matches "$port" '[0-9]+(-[0-9]+)?(/tcp|/udp)?' ||
    fail "firewall_open_ports: $port is not a port. Write it like 443, 8000-8010 or 53/udp."
done
set -- $muster_connection
[ $# = 4 ] || fail 'SSH_CONNECTION is not set, so the firewall might lock Muster out. Use OpenSSH, or set firewall_enabled to false.'
client=$1 ssh_port=$4

# The cloud's interfaces. Those of pods, containers and tunnels are left alone.
public=$([ -z "$PUBLIC_IP" ] || ip -o address show to "$PUBLIC_IP" | awk '{ print $2 }')
outward=$({
  echo "$public"
  { ip -4 route show default; ip -6 route show default; } | awk '{ for (i = 1; i < NF; i++) if ($i == "dev") print $(i + 1) }'
  ip -o address show scope global | awk '$2 ~ /^(eth|en)/ { print $2 }'
} | sort -u)
for device in $outward; do
  [ "$device" = "$public" ] || TRUSTED="$TRUSTED $(ip -o -4 address show dev "$device" scope global | awk '{ print $4 }')"
done

holds_client() {
  printf '%s\n' "$@" | awk -F/ -v client="$client" '
    function prefix(address, bits, part) {
      split(address, part, ".")
      return int((((part[1] * 256 + part[2]) * 256 + part[3]) * 256 + part[4]) / 2 ^ (32 - bits))
    }
    $1 == client || (NF == 2 && ($1 client) !~ /:/ && prefix($1, $2) == prefix(client, $2)) { found = 1 }
    END { exit !found }'
}
[ -z "$SSH_FROM" ] || holds_client $SSH_FROM $TRUSTED $NODES 127.0.0.0/8 ::1 ||
  fail "Muster connects from $client, which network.ssh_from would lock out, so the firewall was left as it was.
Add $client/32 to it, and run \`muster up $CLUSTER --update\`."

# A new machine is often busy with unattended upgrades.
for pause in 0 5 15 30; do
  ! has nft || break
  sleep $pause
  if has apt-get; then
    apt-get update -qq || true
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 nftables || true
  elif has dnf; then
    dnf install -y -q nftables || true
  else
    break
  fi </dev/null
done
has nft || fail 'The firewall needs nftables, which could not be installed. Use an image that has it, or set firewall_enabled to false.'

as_elements='NF { print "add element inet muster-firewall nodes-" ($NF ~ /:/ ? "ip6" : "ip") " { " $NF " }" }'

rules() {
  cat <<END
# Written by Muster, which overwrites edits.
table inet muster-firewall
delete table inet muster-firewall
table inet muster-firewall {
  set nodes-ip { type ipv4_addr; }
  set nodes-ip6 { type ipv6_addr; }
  chain cluster {
    # A private address may be forged from outside, but then the answer would leave by another interface.
    tcp dport != $ssh_port fib saddr . iif oif missing return
    meta l4proto != tcp fib saddr . iif oif missing return
    ip saddr @nodes-ip accept
    ip6 saddr @nodes-ip6 accept
END
  for range in $TRUSTED; do echo "    $(family "$range") saddr $range accept"; done
  cat <<END
  }
  chain incoming {
    ct state established,related accept
    icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert, nd-router-advert, mld-listener-query } accept
    meta nfproto ipv4 udp sport 67 udp dport 68 accept
    ip6 saddr fe80::/10 udp dport 546 accept
    jump cluster
END
  [ -n "$SSH_FROM" ] || echo "    tcp dport $ssh_port accept"
  for range in $SSH_FROM; do echo "    ip saddr $range tcp dport $ssh_port accept"; done
  for port in $OPEN_PORTS; do
    case $port in */udp) protocol=udp ;; *) protocol=tcp ;; esac
    echo "    $protocol dport ${port%/*} accept"
  done
  cat <<END
    drop
  }
  # Before destination NAT, which takes a NodePort's or a container's packets past the input hook.
  chain prerouting {
    type filter hook prerouting priority -150; policy accept;
END
  # The patterns cover an interface that is added or renamed later.
  for device in 'eth*' 'en*' $(printf '%s\n' $outward | grep -vE '^(eth|en)'); do
    echo "    iifname \"$device\" jump incoming"
  done
  printf '  }\n}\n'
  printf '%s\n' $NODES | awk "$as_elements"
}

# Usage: save FILE MODE <CONTENT
save() {
  content=$(cat)
  ! holds "$1" "$content" || return 0
  put "$1.new" "$content" "$2" >/dev/null
  # A file that a power cut has emptied would leave the node open at its next boot.
  sync "$1.new"
  mv "$1.new" "$1"
  echo firewall=changed
}

nft list table inet muster-firewall >/dev/null 2>&1 || echo firewall=changed
# One transaction, so rules that nftables refuses leave the former ones in force, and on disk.
ruleset=$(rules)
printf '%s\n' "$ruleset" | nft -f -
printf '%s\n' "$ruleset" | save /etc/muster-firewall.nft 644

save /usr/local/sbin/muster-firewall 755 <<'END'
#!/bin/sh
# Written by Muster. `stop` lasts until the next boot or setup.
PATH=$PATH:/usr/sbin:/sbin
case $1 in
start) nft -f /etc/muster-firewall.nft ;;
stop) nft 'add table inet muster-firewall; delete table inet muster-firewall' ;;
remove)
  "$0" stop || exit
  [ ! -d /run/systemd/system ] || systemctl --quiet disable --now muster-firewall.service
  rm -f /etc/systemd/system/muster-firewall.service /etc/rc[2-5].d/S00muster-firewall /etc/muster-firewall.nft "$0"
  rm -f /etc/muster/nodes.d/firewall
  ;;
*) echo 'Usage: muster-firewall start|stop|remove' >&2 && exit 2 ;;
esac
END

# `muster-nodes` runs this whenever nodes have come or gone.
save /etc/muster/nodes.d/firewall 755 <<END
#!/bin/sh
# Written by Muster.
set -eu
file=/etc/muster-firewall.nft
{ grep -v '^add element ' \$file && grep '^trust ' /var/lib/muster/nodes | awk '$as_elements'; } >\$file.new
if [ "\$(cat \$file.new)" = "\$(cat \$file)" ]; then exec rm \$file.new; fi
if nft list table inet muster-firewall >/dev/null 2>&1; then nft -f \$file.new; fi
sync \$file.new
mv \$file.new \$file
echo \$file
END

if has_systemd; then
  save /etc/systemd/system/muster-firewall.service 644 <<'END'
# Written by Muster.
[Unit]
Description=Muster's firewall
DefaultDependencies=no
Wants=network-pre.target
Before=network-pre.target
# nftables.service flushes every table as it starts or reloads.
After=local-fs.target nftables.service
PartOf=nftables.service
ReloadPropagatedFrom=nftables.service

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/usr/local/sbin/muster-firewall start
ExecReload=/usr/local/sbin/muster-firewall start

[Install]
WantedBy=sysinit.target nftables.service
END
  systemctl daemon-reload
  systemctl --quiet enable --now muster-firewall.service
else
  for level in 2 3 4 5; do ln -sf /usr/local/sbin/muster-firewall /etc/rc$level.d/S00muster-firewall; done
fi
