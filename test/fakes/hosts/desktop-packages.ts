import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { installEnvironment } from '../../support/environments.ts';

const variables = new URL('../../../ansible/roles/desktop/vars/main.yml', import.meta.url);
const wanted: string[] = parse(readFileSync(variables, 'utf8')).desktop_families.Debian.packages;

// A host starts with this machine's packages, so it lacks what an install here would add or upgrade.
const simulation = execFileSync('apt-get', ['install', '--simulate', '--no-install-recommends', ...wanted], {
  encoding: 'utf8',
});
const lacking = [...new Set([...wanted, ...(simulation.match(/(?<=^Inst )\S+/gm) ?? [])])].toSorted();
const digest = createHash('sha256').update(lacking.join()).digest('hex').slice(0, 8);

const download = `mkdir -p "$0/bin" "$0/debs" && cd "$0/debs" &&
  apt-get download -qq -o Acquire::Retries=3 "$@" && dpkg-scanpackages . >Packages`;

/** An apt repository of the desktop role's packages. Import this first, since it is fetched before the test loses its network. */
export const desktopPackages = join(
  installEnvironment({
    name: `desktop-${digest}`,
    contents: "the desktop's packages",
    recipes: { apt: (prefix) => [['bash', '-c', download, prefix, ...lacking]] },
    checks: (folder) => [['test', '-s', join(folder, '../debs/Packages')]],
    tools: "Debian 12's dpkg-dev",
  }),
  '../debs',
);
