import assert from 'node:assert/strict';
import { test } from 'node:test';
import { demoConfig, eventually, Sandbox } from '../support/sandbox.ts';
import { startSlack } from './server.ts';

const access = `slack:
  access:
    - {users: [U0ADMIN], clusters: ["*"], can: [view, power, scale]}
    - {users: [U0STUDENT], clusters: [lab], can: [view, power]}
`;

test('Slack commands are signed, checked against the access rules, and confirmed', async (t) => {
  const user = new Sandbox(t, demoConfig({ more: access }));
  await Promise.all([user.run('up lab --yes'), user.run('up lab --name secret --yes')]);
  const slack = await startSlack(t, user);
  const ask = async (who: string, text: string) => (await slack.command(who, text)).answer();

  assert.equal((await slack.command('U0ADMIN', 'power off lab --yes', 'another secret')).status, 401);
  assert.match(await ask('U0NOBODY', 'ls'), /not allowed/);
  assert.match(await ask('U0STUDENT', 'scale lab compute=9 --yes'), /not allowed to scale/);
  assert.match(await ask('U0STUDENT', 'power off secret --yes'), /no cluster named secret/);
  assert.match(await ask('U0ADMIN', 'ls'), /secret/);
  assert.doesNotMatch(await ask('U0STUDENT', 'ls'), /secret/);
  assert.equal((await user.json('ops')).operations.length, 2);

  const [, id] = /"value":"(\w+)"/.exec(await ask('U0STUDENT', 'power off lab/login'))!;
  assert.match(await (await slack.click('U0NOBODY', 'confirm', id)).answer(), /not allowed/);
  assert.match(await (await slack.click('U0STUDENT', 'confirm', id)).answer(), /Started/);
  await eventually(() => assert.match(slack.messages.find(({ thread_ts }) => thread_ts).text, /1 node is off/));
  assert.equal((await user.states('lab')).login001, 'stopped');
});
