import { dirname, join } from 'node:path';
import { installEnvironment } from '../../support/environments.ts';

// Debian's `ansible` holds some hundred collections, so it is not installed: this one is taken out of it.
const unpack = `mkdir -p "$0/bin" && cd "$0" &&
  { apt-get download -qq ansible || { apt-get update -qq && apt-get download -qq ansible; }; } &&
  dpkg --fsys-tarfile ansible_*.deb | tar x --wildcards '*/ansible_collections/cloudscale_ch/*' && rm ansible_*.deb`;

const collections = (bin: string) => join(dirname(bin), 'usr/lib/python3/dist-packages');

/** A value for ANSIBLE_COLLECTIONS_PATH that holds cloudscale.ch's own client, `cloudscale_ch.cloud`. */
export function installCollection(): string {
  const bin = installEnvironment({
    name: 'cloudscale-collection',
    contents: "cloudscale.ch's Ansible collection",
    recipes: { 'apt-get': (prefix) => [['sh', '-c', unpack, prefix]] },
    checks: (folder) => [['test', '-d', join(collections(folder), 'ansible_collections/cloudscale_ch/cloud')]],
    tools: "Debian's or Ubuntu's apt",
  });
  return collections(bin);
}
