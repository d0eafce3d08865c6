import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { openCommand } from '../../packages/core/src/setup/drain/command.ts';
import { startAws } from '../aws/server.ts';
import { eventually, Sandbox } from '../support/sandbox.ts';
import { drainedConfig, latestOperation, untilState } from './lab.ts';
import { aNode, around } from './surroundings.ts';

const folder = mkdtempSync(join(tmpdir(), 'muster-drain-'));
after(() => rmSync(folder, { recursive: true }));
const read = (name: string, place = folder) => readFileSync(join(place, name), 'utf8').trim();
const local = (command: string, undo = 'true') =>
  ({ kind: 'command', on: 'local', command: `cd ${folder}; ${command}`, undo: `cd ${folder}; ${undo}` }) as const;

test("a node's details stay text, and a failure's last line holds it until a try succeeds", async () => {
  process.env.SLACK_BOT_TOKEN = 'dummy';
  const node = aNode(1, { id: `it's $(echo no) "an" \`id\`` });
  const command =
    'echo "$MUSTER_ID$SLACK_BOT_TOKEN" >id; test -e go && exit; echo first; printf "2 \\033jobs\\n\\n" >&2; exit 255';
  const scheduler = openCommand(local(command, 'echo cannot; exit 1'), around([node]));
  const held = [['the drain command, which said "2 ?jobs"']];
  await eventually(async () => assert.deepEqual([...(await scheduler.holders([node])).values()], held));
  assert.equal(read('id'), node.id);
  writeFileSync(join(folder, 'go'), '');
  await eventually(async () => assert.equal((await scheduler.holders([node])).size, 0));
  await assert.rejects(scheduler.undo([node]), /The undo command for compute001 said "cannot"\./);
});

test('undoing first ends a command that is still running, even one that ignores SIGTERM', async () => {
  const nodes = [aNode(1)];
  const command = 'trap "" TERM; echo $$ >pid; exec sleep 600';
  const scheduler = openCommand(local(command, 'ps -o stat= -p $(cat pid) | grep -v Z >alive; true'), around(nodes));
  const holders = scheduler.holders(nodes);
  await eventually(() => assert.ok(read('pid')));
  await scheduler.undo(nodes);
  assert.equal(read('alive'), '');
  assert.equal((await holders).size, 1);
});

test('a runner that is killed takes its command with it, and its resumption drains before it removes', async (t) => {
  const aws = await startAws();
  t.after(() => aws.stop());
  const user = new Sandbox(t, drainedConfig('count: 2, drain: {command: sh drain, undo: sh undo, on: local}'), aws.env);
  const log = () => read('log', user.folder).split('\n');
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
