import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { node } from './node.ts';
import { runEach } from './system-tests.ts';

const args = process.argv.slice(2);
const system = args.includes('--system');
const filters = args.filter((arg) => arg !== '--system');

function testsIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === 'node_modules' ? [] : testsIn(path);
    return entry.name.endsWith('.test.ts') ? [path] : [];
  });
}

const files = [...testsIn('test'), ...testsIn('packages')]
  .filter((file) => file.startsWith(join('test', 'system')) === system)
  .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)));
if (files.length === 0) {
  console.error(`No test file has ${filters.join(' or ')} in its path.`);
  process.exit(2);
}

node('scripts/build.ts', '--if-stale');
node('test/prepare.ts');
if (system) {
  await runEach(files);
} else {
  // Most tests wait for other processes, so more files run at once than there are cores.
  node('--test', '--test-reporter=spec', '--test-concurrency=3', '--test-timeout=600000', ...files);
}
