import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { eventually, Sandbox } from '../support/sandbox.ts';
import { stoppedRunner } from '../support/stopped-runner.ts';
import { answer, arrival, labWithBot, slackConfig, startBot, textOf, threadOf } from '../e2e/slack/bot.ts';

test("1,000 nodes from the shell get one thread of few replies, in the template's channel or the config's", async (t) => {
  const more =
    '  big: {cloud: sim, image: i, slack: {channel: C0BIG}, pools: {compute: {count: 1000, required: 1, size: large}}}';
  const { user, slack } = await labWithBot(t, 'socket', slackConfig({ channel: 'C0DEPLOYS', more }));
  user.configure(slackConfig({ channel: 'C0DEPLOYS', more, cloud: 'speed: 1, capacity: 990' }));
  await Promise.all([user.run('up big --yes', 3), user.run('power off lab/login --yes')]);

  assert.equal((await threadOf(slack, /power off lab\/login/, /is off/)).parent.channel, 'C0DEPLOYS');
  const { parent, replies } = await threadOf(
    slack,
    /up big.*\*partial\*.*990\/1000, 10 failed.*Resume/,
    /10 of 1000 compute nodes did not start/,
  );
  assert.ok(parent.channel === 'C0BIG' && parent.edits > 0 && replies.length <= 10);
  assert.match(textOf(replies), /Gateway CREATE_COMPLETE.*create network: 1\/1/);
  assert.deepEqual(
    replies.filter(({ reply_broadcast }) => reply_broadcast),
    replies.slice(-1),
  );
  assert.equal(slack.messages.filter(({ thread_ts }) => !thread_ts).length, 2);
  await answer(slack.command('U0ADMIN', 'ls big'), /more lines are not shown/);
});

test('a killed bot goes on in the same thread, and reports what ended while it was down', async (t) => {
  const { user, slack, bot } = await labWithBot(t, 'http', slackConfig({ channel: 'C0DEPLOYS' }));
  user.configure(slackConfig({ channel: 'C0DEPLOYS', cloud: 'speed: 1' }));
  const offered = await answer(slack.command('U0ADMIN', 'up lab compute=0 --name two'), /Confirm/);
  const { id, pid } = await stoppedRunner(user, () =>
    answer(slack.command('U0STUDENT', 'power reboot lab --yes'), /Started/),
  );
  const parent = await arrival(slack.messages, /power reboot lab.*\*running\*.*Cancel/);
  await answer(slack.click('U0NOBODY', parent, 'Cancel'), /no operation/);
  bot.child.kill('SIGKILL');
  process.kill(pid, 'SIGKILL');
  user.configure(slackConfig({ channel: 'C0DEPLOYS' }));
  await user.run('up lab compute=0 --name meanwhile --yes');

  await startBot(t, user, 'http', slack);
  await threadOf(slack, /`up \(hidden\)`.*\*succeeded\*/);
  const { replies } = await threadOf(
    slack,
    /power reboot lab.*\*interrupted\*/,
    new RegExp(`<@U0STUDENT>.*/muster resume ${id}`),
  );
  assert.ok(replies.at(-1).reply_broadcast);
  await answer(slack.click('U0ADMIN', offered, 'Confirm'), /Started/);
  await slack.click(
    'U0ADMIN',
    await answer(slack.click('U0ADMIN', parent, 'Resume'), /Resume: power reboot lab/),
    'Confirm',
  );
  assert.equal((await threadOf(slack, /resumed by <@U0ADMIN>: \*succeeded\*/, /are rebooted/)).parent.ts, parent.ts);
});

test('Cancel stops an operation, and a channel that the bot is not in is explained', async (t) => {
  const { user, slack } = await labWithBot(t, 'socket');
  user.configure(slackConfig({ cloud: 'speed: 1' }));
  slack.absentFrom.add('C0LAB');
  const { id, pid } = await stoppedRunner(user, () =>
    answer(slack.command('U0ADMIN', 'up lab --name two --yes'), /Started/),
  );
  await arrival(slack.messages, /"channel":"U0ADMIN".*not_in_channel.*\/invite/);
  await slack.click('U0ADMIN', await arrival(slack.messages, /\*running\*/), 'Cancel');
  await eventually(() => statSync(join(user.home, 'stops', `${id}.json`)));
  process.kill(pid, 'SIGCONT');
  await threadOf(slack, /\*cancelled\*.*Resume/, /cancelled by .*U0ADMIN/);
});

test('while Slack is down an operation runs all the same, and its final state arrives, after any Retry-After', async (t) => {
  const { user, slack } = await labWithBot(t, 'socket', slackConfig({ channel: 'C0DEPLOYS' }));
  slack.down = true;
  await user.run('power off lab --yes');
  await arrival(slack.calls, /"status":503/);
  slack.rateLimit('chat.postMessage', 1, 3);
  slack.down = false;
  await threadOf(slack, /power off lab.*\*succeeded\*/, /4 nodes are off/);
  const posts = slack.calls.filter(({ method }) => method === 'chat.postMessage');
  const refused = posts.findIndex(({ status }) => status === 429);
  assert.ok(posts[refused + 1].at - posts[refused].at >= 2990);
});

test("a change asked for where the bot cannot post is told in the team's channel", async (t) => {
  const { slack } = await labWithBot(t, 'socket', slackConfig({ channel: 'C0DEPLOYS' }));
  slack.absentFrom.add('D0SELF').add('C0PRIVATE');
  await slack.command('U0STUDENT', 'power off lab --yes', { channel: 'D0SELF' });
  assert.equal((await threadOf(slack, /power off lab/, /are off/)).parent.channel, 'C0DEPLOYS');
  assert.doesNotMatch(textOf(slack.messages), /invite/);
  await slack.command('U0STUDENT', 'power on lab --yes', { channel: 'C0PRIVATE' });
  await arrival(slack.messages, /"channel":"U0STUDENT".*not_in_channel.*is in <#C0DEPLOYS> instead/);
  await arrival(slack.messages, /"channel":"C0DEPLOYS".*power on lab/);
});

test('an operation that last wrote before the first bot started still gets its final state', async (t) => {
  const user = new Sandbox(t, slackConfig({ channel: 'C0DEPLOYS', cloud: 'speed: 1' }));
  const { pid } = await stoppedRunner(user, () => user.run('up lab --yes --detach'));
  const { slack } = await startBot(t, user, 'socket');
  await arrival(slack.messages, /up lab.*\*running\*/);
  process.kill(pid, 'SIGKILL');
  await threadOf(slack, /up lab.*\*interrupted\*/, /resume/);
});
