import { spawn } from 'node:child_process';
import { finished } from 'node:stream/promises';
import { inheritable } from '../base/environment.ts';

/** Starts a script that outlives this process, and ignores any failure. `request` goes by standard input, since it may hold a secret. */
export async function spawnBackground(args: string[], request: unknown): Promise<void> {
  const child = spawn(process.execPath, args, {
    detached: true,
    env: inheritable(process.env),
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  child.on('error', () => undefined).unref();
  await finished(child.stdin.end(JSON.stringify(request)), { readable: false }).catch(() => undefined);
}
