import { spawnSync } from 'node:child_process';

export const withTypeScript = ['--import', 'tsx'];

export const testFlags = [
  // With more room for young objects, the collector runs far less often.
  '--min-semi-space-size=32',
  '--max-semi-space-size=64',
  // Optimising the HTTP parser of `fetch` would take longer than any test spends in it.
  '--liftoff-only',
];

/** Runs Node with TypeScript loaded, and ends this process if it fails. */
export function node(...words: string[]): void {
  const { status } = spawnSync(process.execPath, [...withTypeScript, ...words], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}
