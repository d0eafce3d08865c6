import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { build } from 'esbuild';
import { bundling } from '../../../scripts/bundling.ts';
import { type Lifetime, root } from '../../support/sandbox.ts';
import type { Owner } from './owner.ts';

/** Bundles the doomed runner, since it starts hundreds of times, and returns a way to run a command with it. */
export async function buildDoomedRunner(lifetime: Lifetime) {
  const outdir = mkdtempSync(join(tmpdir(), 'muster-test-'));
  lifetime.after(() => rmSync(outdir, { recursive: true }));
  symlinkSync(join(root, 'node_modules'), join(outdir, 'node_modules'));
  const entryPoints = [join(import.meta.dirname, 'doomed-runner.ts')];
  await build({ ...bundling, entryPoints, outdir, outExtension: { '.js': '.mjs' } });

  /** `point` says where the runner died. It is empty if the command has fewer points than `fatalPoint`. */
  return async (owner: Owner, line: string, fatalPoint: number) => {
    const { sandbox } = owner;
    const { clock, store } = owner.session();
    let point = '';
    const operation = await owner.attempt(line, async ({ id, actor, lockFd, journal }) => {
      const args = [join(outdir, 'doomed-runner.mjs'), sandbox.home, id, String(clock.now()), String(fatalPoint)];
      journal.append({ type: 'started', pid: process.pid, actor });
      const runner = spawn(process.execPath, args, {
        env: sandbox.env,
        stdio: ['ignore', 'pipe', 'inherit', lockFd, journal.fd],
      });
      const [printed, ending] = await Promise.all([text(runner.stdout!), once(runner, 'close')]);
      point = printed;
      assert.deepEqual(ending, point ? [null, 'SIGKILL'] : [0, null]);
    });
    // The runner's clock went on without this one.
    await clock.sleep(store.operation(operation.id)!.endedAt! - clock.now());
    return { operation, point };
  };
}
