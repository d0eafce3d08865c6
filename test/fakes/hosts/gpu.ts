// Scripts that give a test host the signs of a GPU or a fast network: files in /sys, and stand-ins for what reads them.

export const pciDevices = {
  t4: '0x10de 0x1eb8 0x030200',
  v100: '0x10de 0x1db1 0x030200',
  nvswitch: '0x10de 0x22a3 0x068000',
  efa: '0x1d0f 0xefa1 0x020000',
  infiniband: '0x15b3 0x101c 0x020700',
  mellanoxEthernet: '0x15b3 0x1016 0x020000',
};

export const program = (name: string, text: string) =>
  `install /dev/stdin /usr/local/bin/${name} <<'END'\n#!/bin/sh\n${text}\nEND`;

/** The bus holds these alone, and nouveau has loaded. */
export function withDevices(...devices: string[]): string {
  const add = (device: string, slot: number) => `mkdir /sys/bus/pci/devices/${slot}; cd /sys/bus/pci/devices/${slot}
set -- ${device}; echo $1 >vendor; echo $2 >device; echo $3 >class; cd /`;
  return `for folder in bus module class; do mount -t tmpfs none /sys/$folder; done
mkdir -p /sys/bus/pci/devices /sys/module/nouveau
${devices.map(add).join('\n')}`;
}

/** The installers log to /srv/installs, and lack the packages in /srv/lacking. The driver's packages bring nvidia-smi. */
export const installers = [
  'touch /srv/installs /srv/lacking',
  program(
    'apt-get',
    `[ $1 != update ] || exit 0
! printf '%s\\n' "$@" | grep -qxFf /srv/lacking || exit 100
case $* in
*--simulate*) exit 0 ;;
*.deb) for last; do :; done; exec dpkg -i "$last" ;;
*nvidia*) ln -sf /usr/local/bin/smi /usr/bin/nvidia-smi ;;
esac
printf '%s\\n' "$@" | grep -v '^-\\|::\\|^install$' | paste -sd' ' >>/srv/installs`,
  ),
  program('apt-cache', '! grep -qs non-free /etc/apt/sources.list.d/* || echo "Package: $2"'),
  program('modinfo', '[ -e /usr/bin/nvidia-smi ]'),
  program(
    'modprobe',
    `[ ! -e /srv/modprobe-error ] || { cat /srv/modprobe-error >&2; exit 1; }
case $1 in
-r) rmdir /sys/module/$2 ;;
-a) mkdir -p /sys/class/infiniband_verbs/uverbs0 ;;
*) [ ! -d /sys/module/nouveau ] && mkdir /sys/module/$(echo $1 | tr - _) ;;
esac`,
  ),
  program(
    'smi',
    `[ -d /sys/module/nvidia ] || exit 9
[ -e /dev/nvidia0 ] || cp -a /dev/full /dev/nvidia0
echo 'GPU 0: Stand-in'`,
  ),
].join('\n');
