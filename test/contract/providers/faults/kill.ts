import assert from 'node:assert/strict';
import { AsyncLocalStorage } from 'node:async_hooks';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { runOperation } from '../../../../packages/core/src/engine/runner/operation.ts';
import type { Operation } from '../../../../packages/core/src/model/operation.ts';
import { bundling, bundlingWithoutSdks } from '../../../../scripts/bundling.ts';
import { buildPrograms } from '../../../../scripts/program.ts';
import { onDisk } from '../../../support/on-disk.ts';
import { type Lifetime, root } from '../../../support/sandbox.ts';
import type { Owner } from './owner.ts';
import { Life, mortalWorkplace, watchDispatches, watchRequests } from './points.ts';
import type { FaultRig } from './rig.ts';

/** `point` says where the runner died. It is empty if the command has fewer points than `fatalPoint`. */
export type RunUntilKilled = (
  owner: Owner,
  line: string,
  fatalPoint: number,
) => Promise<{ operation: Operation; point: string }>;

const lives = new AsyncLocalStorage<Life>();
let isWatching = false;

/** Cuts a runner off inside this process, which spares loading an SDK for each of hundreds of points. */
async function runCutOff(counted: RegExp | undefined, ...[owner, line, fatalPoint]: Parameters<RunUntilKilled>) {
  if (!isWatching) for (const watch of [watchRequests, watchDispatches]) watch(() => lives.getStore());
  isWatching = true;
  let point = '';
  const operation = await owner.attempt(line, async ({ id, actor, journal: first }) => {
    const { store, clock } = owner.session();
    await first.append({ type: 'started', pid: process.pid, actor });
    return new Promise<void>((resolve, reject) => {
      const life = new Life(fatalPoint, (last) => ((point = last), resolve()), counted);
      const { workplace, journal } = mortalWorkplace(life, store.home, id, first.lock.descriptor, clock);
      lives.run(life, () => runOperation(workplace, { id, journal })).then(resolve, reject);
    });
  });
  return { operation, point };
}

/** Bundles a runner that is a process of its own, and dies of SIGKILL. */
async function buildKilledRunner(lifetime: Lifetime, { cloud }: FaultRig): Promise<string> {
  const outdir = mkdtempSync(join(tmpdir(), 'muster-test-'));
  lifetime.after(() => rmSync(outdir, { recursive: true }));
  symlinkSync(join(root, 'node_modules'), join(outdir, 'node_modules'));
  const rules = ['demo', 'local'].includes(cloud.provider) ? bundlingWithoutSdks : bundling;
  await buildPrograms([join(import.meta.dirname, 'killed-runner.ts')], outdir, rules);
  return join(outdir, 'killed-runner.js');
}

async function runKilled(script: string, counted = /./, ...[owner, line, fatalPoint]: Parameters<RunUntilKilled>) {
  const { sandbox } = owner;
  const { clock, store } = owner.session();
  let point = '';
  const operation = await owner.attempt(line, async ({ id, actor, lock, journal, runnerInput }) => {
    const args = [script, sandbox.home, id, String(clock.now()), String(fatalPoint), counted.source];
    await journal.append({ type: 'started', pid: process.pid, actor });
    const runner = spawn(process.execPath, args, {
      env: sandbox.env,
      stdio: ['pipe', 'pipe', 'inherit', lock.descriptor, journal.lock.descriptor],
    });
    runner.stdin!.end(JSON.stringify(runnerInput));
    const [printed, ending] = await Promise.all([text(runner.stdout!), once(runner, 'close')]);
    point = printed;
    assert.deepEqual(ending, point ? [null, 'SIGKILL'] : [0, null]);
  });
  // The runner's clock went on without this one.
  await clock.sleep(onDisk(store).operation(operation.id)!.endedAt! - clock.now());
  return { operation, point };
}

export function howKilled(rig: FaultRig): string {
  return rig.killsProcesses ? 'sent SIGKILL' : 'cut off';
}

let killedRunner: Promise<string> | undefined;

export async function killPointFor(lifetime: Lifetime, rig: FaultRig): Promise<RunUntilKilled> {
  if (!rig.killsProcesses) return (...args) => runCutOff(rig.fatalPoints, ...args);
  const script = await (killedRunner ??= buildKilledRunner(lifetime, rig));
  return (...args) => runKilled(script, rig.fatalPoints, ...args);
}
