import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import '../test/support/background-logins.ts';
import { node, testFlags, withTypeScript } from './node.ts';
import { inOrder } from './order.ts';
import { sourcesIn } from './sources.ts';
import { runEach } from './system-tests.ts';

// With those that mostly wait among them, so that the others have the cores meanwhile.
const longest = `e2e/simulation/simulation contract/providers/aws e2e/slack/commands
  e2e/shell/elasticluster e2e/shell/terminal`;

const args = process.argv.slice(2);
const slowKinds = ['system', 'machines'];
const kind = slowKinds.find((name) => args.includes(`--${name}`));
const filters = args.filter((arg) => arg !== `--${kind}`);

const files = ['test', 'packages']
  .flatMap(sourcesIn)
  .filter((file) => file.endsWith('.test.ts'))
  .filter((file) => slowKinds.find((name) => file.startsWith(join('test', name))) === kind)
  .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)));
if (files.length === 0) {
  console.error(`No test file has ${filters.join(' or ')} in its path.`);
  process.exit(2);
}

const prepared = once(spawn(process.execPath, [...withTypeScript, 'test/prepare.ts'], { stdio: 'inherit' }), 'close');
node('scripts/build.ts', '--if-stale');
if ((await prepared)[0] !== 0) process.exit(1);
if (kind === 'system') {
  await runEach(files);
} else if (kind === 'machines') {
  // Each file boots up to three machines, which is as many as two cores can emulate.
  for (const file of files) node('--test-reporter=spec', file);
} else {
  node(...testFlags, 'scripts/quick-tests.ts', ...inOrder(files, longest.split(/\s+/)));
}
