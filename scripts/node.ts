import { spawnSync } from 'node:child_process';

/** Runs Node with TypeScript loaded, and ends this process if it fails. */
export function node(...words: string[]): void {
  const { status } = spawnSync(process.execPath, ['--import', 'tsx', ...words], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}
