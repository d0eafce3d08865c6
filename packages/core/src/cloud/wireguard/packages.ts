import { preamble } from './layout.ts';

/**
 * For root. It installs what a gateway lacks, and makes no key and no config, so an image may be taken after it.
 * It tries again because a new machine's package manager may be busy, or its public address changing.
 */
export const gatewayPackagesScript = `#!/bin/sh
${preamble}
has() { command -v "$1" >/dev/null; }
add() {
  if has apt-get; then
    apt-get update -qq || true
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=60 "$@"
  else
    "$(command -v dnf || echo yum)" install -y -q "$@"
  fi
}
need() {
  for pause in 5 10 20 0; do
    if add "$@" </dev/null; then return; fi
    sleep $pause
  done
  echo "The gateway could not install $*." >&2
  exit 1
}
has wg && has nft || need wireguard-tools nftables
if ip link add muster-trial type wireguard 2>/dev/null; then
  ip link delete muster-trial
else
  has wireguard-go || need wireguard-go
fi
`;
