import { readdirSync } from 'node:fs';
import { node } from './node.ts';

const args = process.argv.slice(2);
const names = args.filter((arg) => !arg.startsWith('--'));
const files = readdirSync('test/bench').filter(
  (file) => file.endsWith('.bench.ts') && (names.length === 0 || names.some((name) => file.includes(name))),
);

node('scripts/build.ts', '--if-stale');
for (const file of files) node(`test/bench/${file}`, ...args.filter((arg) => arg.startsWith('--')));
