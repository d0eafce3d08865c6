import { join } from 'node:path';
import { installEnvironment } from '../../support/environments.ts';
import { root } from '../../support/sandbox.ts';

export const releaseCommit = '6923e3c';

const build = `mkdir -p "$0" && git -C "$1" archive ${releaseCommit} | tar -xC "$0" && cd "$0" && npm run -s build`;

/** The `muster` of the release that ran Ansible on every node. Import this first, since the benchmark loses its network. */
export const releasedBin = join(
  installEnvironment({
    name: `muster-${releaseCommit}`,
    contents: `Muster at ${releaseCommit}`,
    recipes: { git: (prefix) => [['bash', '-c', build, prefix, root]] },
    checks: (bin) => [[process.execPath, join(bin, 'muster.js'), '--version']],
    tools: "git, and the project's history",
  }),
  'muster.js',
);
