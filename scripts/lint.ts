import { spawnSync } from 'node:child_process';

const fix = process.argv.includes('--fix');
const checks: [string, ...string[]][] = [
  ['prettier', fix ? '--write' : '--check', '--log-level=warn', '--cache', '.'],
  ['oxlint', '--type-aware', '--deny-warnings', '--format=unix', ...(fix ? ['--fix'] : [])],
  ['tsc'],
  ['tsx', 'scripts/docs.ts', ...(fix ? [] : ['--check'])],
];

for (const [tool, ...args] of checks) {
  if (spawnSync(`node_modules/.bin/${tool}`, args, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
