import assert from 'node:assert/strict';
import { readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { arrival, slackConfig, startBot, threadOf } from '../e2e/slack/bot.ts';
import { demoConfig, eventually, Sandbox } from '../support/sandbox.ts';

/** The built program runs on the real clock, so the lease is moved instead. */
function endLease(user: Sandbox, name = 'lab', endsAt = 1000): void {
  const read = (file: string) => JSON.parse(readFileSync(file, 'utf8'));
  const file = join(user.home, 'leases', `${read(join(user.home, 'clusters', `${name}.json`)).data.id}.json`);
  const { format, data } = read(file);
  writeFileSync(join(user.folder, 'lease'), JSON.stringify({ format, data: { ...data, takenAt: 0, endsAt } }));
  renameSync(join(user.folder, 'lease'), file);
}

test('`tick --plan` tells, and of two ticks with no terminal one acts', async (t) => {
  const user = new Sandbox(t, demoConfig());
  assert.match((await user.run('up lab --for 8h --yes')).stderr, /`muster tick` is not running/);
  endLease(user);
  assert.match(
    (await user.run('tick --plan')).stdout,
    /^lease: power off lab\. Its lease ended.*\nPlan: power off lab/,
  );

  const both = await Promise.all([user.json('tick'), user.json('tick')]);
  assert.deepEqual(
    both.flatMap(({ operations }) => operations).map(({ command, actor, state }) => [command, actor, state]),
    [['power off lab', 'policy:lease', 'succeeded']],
  );
  const { clusters, warnings } = await user.json('ls');
  assert.deepEqual([clusters[0].state, warnings], ['stopped', []]);
});

test('`tick --watch` and the bot go on ticking, and the bot posts threads and warnings', async (t) => {
  const rules = '\n    - {users: [U0ADMIN], clusters: ["*"], can: [power]}';
  const user = new Sandbox(t, slackConfig({ channel: 'C0DEPLOYS', rules }));
  await user.run('up lab --for 8h --yes');
  const watcher = user.start('tick --watch --every 1s --json');
  await eventually(() => readdirSync(join(user.home, 'tick', 'memories')).length > 0 || assert.fail());
  endLease(user);
  await eventually(() => assert.match(watcher.output.stderr, /lease: power off lab\..* Operation \w+\./));
  watcher.child.kill('SIGTERM');
  const { code, stdout } = await watcher.finished;
  assert.deepEqual([code, JSON.parse(stdout)], [0, { stopped: true }]);

  await user.run(`logs ${/Operation (\w+)/.exec(watcher.output.stderr)![1]} -f`);
  await user.run('power on lab --for 1h --yes');
  endLease(user);
  await user.run('up lab compute=0 --name soon --for 1h --yes');
  endLease(user, 'soon', Date.now() + 3_600_000);
  const { slack } = await startBot(t, user, 'http');
  await threadOf(slack, /policy:lease.*Its lease ended|Its lease ended.*policy:lease/, /4 nodes are off/);
  await arrival(slack.messages, /soon will be powered off.*Extend/);
});
