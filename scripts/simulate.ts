import { node } from './node.ts';

const args = process.argv.slice(2);
if (args.some((arg) => !/^\d+$/.test(arg))) {
  console.error('Usage: npm run simulate -- [RUNS [FIRST_SEED]]');
  process.exit(2);
}
node('test/e2e/simulation/run.ts', ...args);
