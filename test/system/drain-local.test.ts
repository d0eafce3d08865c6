import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startAws } from '../fakes/aws/server.ts';
import { drainedConfig, latestOperation, untilState } from '../e2e/draining/lab.ts';
import { eventually, Sandbox } from '../support/sandbox.ts';

test('a runner that is killed takes its command with it, and its resumption drains before it removes', async (t) => {
  const aws = await startAws();
  t.after(() => aws.stop());
  const user = new Sandbox(t, drainedConfig('count: 2, drain: {command: sh drain, undo: sh undo, on: local}'), aws.env);
  const log = () => readFileSync(join(user.folder, 'log'), 'utf8').trim().split('\n');
  writeFileSync(join(user.folder, 'undo'), 'echo "undo $MUSTER_NODE" >>log');
  writeFileSync(
    join(user.folder, 'drain'),
    `trap 'echo ended >>log; exit 1' TERM
    for fd in 3 4; do (: >&$fd) 2>/dev/null && echo "has $fd" >>log; done
    echo "drain $MUSTER_CLUSTER $MUSTER_POOL $MUSTER_NODE" >>log
    until test -e go; do sleep 0.1; done`,
  );
  await user.run('up lab --yes');
  await user.run('scale lab compute=1 --yes --detach');
  const [first, second] = [1, 2].map((number) => `drain lab compute compute00${number}`);
  await eventually(() => assert.deepEqual(log(), [second]));
  process.kill((await latestOperation(user)).pid, 'SIGKILL');
  await eventually(() => assert.deepEqual(log(), [second, 'ended']));
  assert.equal((await aws.instances()).length, 2);

  writeFileSync(join(user.folder, 'go'), '');
  await user.run(`resume ${(await untilState(user, 'interrupted')).id} --yes`);
  assert.equal((await aws.instances()).length, 1);
  await user.run('power off lab --yes');
  await user.run('power on lab --yes');
  assert.deepEqual(log(), [second, 'ended', second, first, 'undo compute001']);
});
