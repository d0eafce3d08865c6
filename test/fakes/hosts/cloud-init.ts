import { join } from 'node:path';
import { installEnvironment } from '../../support/environments.ts';

// Installed, it would run on this machine at its next boot. So it is only unpacked, and copied into hosts.
const unpack = `mkdir -p "$0/bin" && cd "$0" && apt-get download -qq cloud-init && dpkg -x cloud-init_*.deb . &&
  /usr/bin/python3 -m compileall -q usr/lib/python3/dist-packages`;

/** Debian's cloud-init, for `startHosts`. Import this first, since it is fetched before the test loses its network. */
export const cloudInit = join(
  installEnvironment({
    name: 'cloud-init',
    contents: 'cloud-init',
    recipes: { apt: (prefix) => [['bash', '-c', unpack, prefix]] },
    checks: (folder) => [['test', '-f', join(folder, '../usr/bin/cloud-init')]],
    tools: 'Debian 12',
  }),
  '..',
);
