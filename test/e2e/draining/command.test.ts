import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { openCommand } from '../../../packages/core/src/schedulers/command.ts';
import { eventually } from '../../support/sandbox.ts';
import { aNode, around } from './surroundings.ts';

const folder = mkdtempSync(join(tmpdir(), 'muster-drain-'));
after(() => rmSync(folder, { recursive: true }));
const read = (name: string) => readFileSync(join(folder, name), 'utf8').trim();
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
