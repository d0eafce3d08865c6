import { spawn } from 'node:child_process';
import { once } from 'node:events';

const fix = process.argv.includes('--fix');
const checks: [string, ...string[]][] = [
  ['prettier', fix ? '--write' : '--check', '--log-level=warn', '--cache', '.'],
  ['oxlint', '--type-aware', '--deny-warnings', '--format=unix', ...(fix ? ['--fix'] : [])],
  ['tsc'],
  ['depcruise', 'packages/core/src'],
  ['tsx', 'scripts/docs.ts', ...(fix ? [] : ['--check'])],
];

async function run([tool, ...args]: (typeof checks)[number]): Promise<void> {
  const [code] = await once(spawn(`node_modules/.bin/${tool}`, args, { stdio: 'inherit' }), 'close');
  if (code !== 0) process.exitCode = 1;
}

// Those that mend would write over each other.
if (fix) for (const check of checks) await run(check);
else await Promise.all(checks.map(run));
