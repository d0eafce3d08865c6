import { join } from 'node:path';
import { installEnvironment } from '../../../support/environments.ts';

// Installing these packages would also set up their services, so they are only unpacked.
const unpack = `mkdir -p "$0/bin" && cd "$0" && apt-get download -qq {nova,neutron,cinder,glance}-common &&
  for file in *.deb; do dpkg -x "$file" .; done`;

/** The folder that holds the services' WSGI pipelines. */
function installPaste(): string {
  const bin = installEnvironment({
    name: 'openstack-paste',
    contents: "OpenStack's paste files",
    recipes: { apt: (prefix) => [['bash', '-c', unpack, prefix]] },
    checks: (folder) => [['test', '-f', join(folder, '../usr/share/nova-common/api-paste.ini')]],
    tools: 'Debian 12',
  });
  return join(bin, '../usr/share');
}

// On import, which comes before the test loses its network.
export const paste = installPaste();
