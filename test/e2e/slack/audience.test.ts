import assert from 'node:assert/strict';
import { test } from 'node:test';
import { audienceOf, subjectOf } from '../../../packages/slackbot/src/access/audience.ts';
import { answer, arrival, labWithBot, slackConfig, textOf, threadOf, usualRules } from './bot.ts';
import { labWithRules } from './members.ts';

const pools = 'pools: {login: {count: 1, size: small}}';
const admin = 'users: [U0ADA], clusters: ["*"], can: [view]';

test('a channel is told of a cluster only if all whom the rules serve there may see it', async (t) => {
  const lab = labWithRules(t, pools, []);
  const { plan } = await lab.plan('up lab');
  const sees = async (rules: string[], typedIn: string | null = null, template = pools) => {
    lab.setRules([admin, ...rules], template);
    return (await audienceOf(lab.session, { channel: 'C0ALL' }, [subjectOf(plan)], typedIn)).seesSubject;
  };
  const other = (who: string) => `${who}, clusters: [other], can: [view]`;
  assert.ok(await sees([]));
  for (const who of ['users: [U0BOB]', 'groups: [S0STAFF]', 'channels: [C0ALL]']) {
    assert.ok(!(await sees([other(who)])), who);
    assert.ok(await sees([other(who), `${who}, clusters: [l*], can: [power]`]), who);
    assert.ok(await sees([other(who)], 'C0ALL'), who);
    assert.ok(await sees([other(who)], null, `slack: {channel: C0ALL}, ${pools}`), who);
  }
  assert.ok(await sees([other('channels: [C0ELSE]')]));
  assert.ok(
    !(await sees([other('users: [U0BOB]'), 'users: [U0BOB], channels: [C0ELSE], clusters: [lab], can: [view]'])),
  );
});

test('other clusters, past or present, are masked unless all who can read the post may see them', async (t) => {
  const lab = labWithRules(t, pools, [admin, 'channels: [C0ALL], clusters: [open], can: [view]']);
  for (const name of ['lab', 'open', 'site', 'gone']) await lab.run(`up lab --name ${name}`);
  await lab.run('destroy gone');
  const { plan } = await lab.plan('up lab --name site-2');
  const text = 'up lab: site-2, open, site, gone/data, muster-site-net, website';
  const read = async (readers: any) => (await audienceOf(lab.session, readers, [subjectOf(plan)])).mask(text);
  assert.equal(
    await read({ channel: 'C0ALL' }),
    'up lab: site-2, open, (hidden), (hidden)/data, muster-(hidden)-net, website',
  );
  assert.match(await read({ channel: 'C0ELSE' }), /site-2, \(hidden\), \(hidden\),/);
  assert.match(await read({ user: 'U0BOB', groups: [] }), /site-2, \(hidden\), \(hidden\),/);
  assert.equal(await read({ user: 'U0ADA', groups: [] }), text);
});

test("a hub's thread hides a client, even one that is named like the hub's template", async (t) => {
  const lab = labWithRules(t, pools, [admin]);
  const { cluster } = (await lab.plan('up lab')).plan;
  const { template } = cluster;
  const linked = (name: string, gateway: object) => ({
    ...cluster,
    name,
    template: { ...template, network: { ...template.network, gateway } },
  });
  await lab.session.store.clusters.put('lab', linked('lab', { role: 'client', hub: 'hub' }));
  const { mask } = await audienceOf(lab.session, { channel: 'C0ALL' }, [
    subjectOf({ cluster: linked('hub', { role: 'hub' }) }),
  ]);
  assert.equal(mask('hub: lab is off.'), 'hub: (hidden) is off.');
});

test('no request, thread or log names a cluster to those who may not see it', async (t) => {
  const rules = `${usualRules}
    - {users: [U0STAFF], clusters: [lab, secret], can: [scale, volume], approval: true}`;
  const more = '  secret: {cloud: sim, image: i, pools: {rare: {count: 1, size: small}}}';
  const { user, slack } = await labWithBot(t, 'socket', slackConfig({ rules, more, channel: 'C0DEPLOYS' }));
  await user.run('up secret --yes');
  await threadOf(slack, /C0DEPLOYS.*`up \(hidden\)`.*\*succeeded\*/, /\/muster logs/);

  await answer(slack.command('U0STAFF', 'scale secret rare=2 --yes', { channel: 'D0SELF' }), /asked in <#C0DEPLOYS>/);
  const request = await arrival(slack.messages, /<@U0STAFF> asks for a change/);
  assert.doesNotMatch(
    textOf(await answer(slack.click('U0STUDENT', request, 'Show the plan'), /not allowed/)),
    /secret/,
  );
  const plan = await answer(slack.click('U0ADMIN', request, 'Show the plan'), /scale secret rare=2/);
  await slack.click('U0ADMIN', plan, 'Approve');
  await arrival([request], /<@U0ADMIN> approved/);
  await threadOf(slack, /C0DEPLOYS.*`scale \(hidden\)` by <@U0STAFF>.*\*succeeded\*/);
  await threadOf(slack, /"channel":"U0STAFF".*scale secret rare=2.*\*succeeded\*/, /now has 2/);

  for (const line of ['volume create secret/data --size 1', 'destroy secret']) await user.run(`${line} --yes`);
  const [{ id }] = (await user.json('volume attach secret/data lab/login001 --yes')).operations;
  await threadOf(slack, /volume attach \(hidden\)\/data lab\/login001.*\*succeeded\*/, /lab\/data/);
  const naming = slack.messages.filter((message) => /secret|rare/.test(textOf(message)));
  assert.deepEqual(
    naming.filter(({ channel }) => !/^[UD]0STAFF$/.test(channel)),
    [],
  );
  for (const line of ['ops', `logs ${id}`])
    assert.doesNotMatch(textOf(await answer(slack.command('U0STUDENT', line), /\(hidden\)/)), /secret/);
});
