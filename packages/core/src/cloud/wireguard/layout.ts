export const device = 'muster0';

/** Only root may enter it. */
export const folder = '/etc/wireguard/muster';
export const keyFile = `${folder}/private.key`;
/** The script that brings the tunnels up, which every boot runs again. */
export const wiringFile = `${folder}/wiring.sh`;

export const preamble = `set -eu
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LC_ALL=C`;

/** Keeps a boot and a `wire` apart. */
export const takeLock = `exec 9>${folder}/lock
flock -w 60 9 || { echo 'Another change to the tunnels is still running.' >&2; exit 1; }`;
