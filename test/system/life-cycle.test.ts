import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, beforeEach, test } from 'node:test';
import { startAws } from '../fakes/aws/server.ts';
import { startBot, threadOf } from '../e2e/slack/bot.ts';
import { eventually, root, Sandbox } from '../support/sandbox.ts';
import { keys, Terminal } from '../support/terminal.ts';

const aws = await startAws();
after(() => aws.stop());
beforeEach(() => aws.reset());
const example = readFileSync(join(root, 'examples', 'muster.yaml'), 'utf8');

/** What EC2 itself lists: each instance's state, by its name in the console. */
async function listing(): Promise<Record<string, string>> {
  const instances = await aws.instances();
  const states = Object.fromEntries(
    instances.map(({ Tags, State }) => [Tags!.find(({ Key }) => Key === 'Name')!.Value, State!.Name]),
  );
  assert.equal(Object.keys(states).length, instances.length, 'two instances share a name');
  return states;
}

/** The names follow an operation's end. */
function seeInConsole(states: Record<string, string>): Promise<void> {
  return eventually(async () => assert.deepEqual(await listing(), states));
}

function lab(computes: number[], state = 'running'): Record<string, string> {
  return Object.fromEntries(
    ['lab-login001', ...computes.map((number) => `lab-compute00${number}`)].map((name) => [name, state]),
  );
}

test("a cluster's whole life on AWS, from the shell, the dashboard and Slack", async (t) => {
  const user = new Sandbox(t, example, aws.env);
  await user.run('check');
  assert.match((await user.run('up lab', 2)).stdout, /NAT gateway/);
  assert.deepEqual(await aws.leftovers(), []);

  assert.match((await user.run('up lab --yes')).stderr, /CREATE_COMPLETE/);
  await seeInConsole(lab([1, 2, 3, 4]));
  const { clusters, errors } = await user.json('ls');
  const instances = await aws.instances();
  assert.deepEqual([errors, clusters[0].state, clusters[0].provider], [[], 'ready', 'aws']);
  assert.deepEqual(
    new Set(clusters[0].nodes.map(({ id, type, privateIp, publicIp }: any) => [id, type, privateIp, publicIp])),
    new Set(instances.map((it) => [it.InstanceId, it.InstanceType, it.PrivateIpAddress, it.PublicIpAddress || null])),
  );
  assert.deepEqual([clusters[0].nodes[0].size, clusters[0].nodes[0].type], ['small', 't3.small']);
  assert.match((await user.run('up lab --yes')).stdout, /Nothing to change/);

  await user.run('scale lab compute=+2 --yes');
  await seeInConsole(lab([1, 2, 3, 4, 5, 6]));
  await user.run('scale lab compute=3 --yes');
  assert.deepEqual(await listing(), lab([1, 2, 3]));
  await user.run('power off lab --yes');
  assert.deepEqual(await listing(), lab([1, 2, 3], 'stopped'));
  await user.run('power on lab --yes');
  assert.deepEqual(await listing(), lab([1, 2, 3]));

  const dashboard = new Terminal(user);
  await dashboard.see(/compute003 +● running/);
  await dashboard.press('G', /› +compute003/);
  await dashboard.press(keys.up, /› +compute002/);
  await dashboard.press('p', /power off compute002/, /Go ahead/);
  await dashboard.press('y', /compute002 +○ stopped/, /1 node is off/);
  assert.deepEqual(await listing(), { ...lab([1, 2, 3]), 'lab-compute002': 'stopped' });

  const { slack } = await startBot(t, user, 'http');
  assert.equal((await slack.command('U0ADMIN', 'scale lab compute=5 --yes')).status, 200);
  await dashboard.see(/compute005 +● running/, /4\/5 running/);
  await threadOf(slack, /scale lab compute=5` by <@U0ADMIN>/, /now has 5 compute nodes/);
  await seeInConsole({ ...lab([1, 2, 3, 4, 5]), 'lab-compute002': 'stopped' });

  await user.run('destroy lab --yes');
  await dashboard.see(/No clusters yet/);
  await dashboard.press('q');
  assert.equal(await dashboard.exited, 0);
  assert.deepEqual(await aws.leftovers(), []);
  assert.deepEqual((await user.json('ls')).clusters, []);
});

test('five clusters start at once, each with a login001 of its own', async (t) => {
  const user = new Sandbox(t, example, aws.env);
  const names = ['a', 'b', 'c', 'd', 'e'];
  await Promise.all(names.map((name) => user.run(`up lab compute=0 --name ${name} --yes`)));
  assert.deepEqual(await listing(), Object.fromEntries(names.map((name) => [`${name}-login001`, 'running'])));
  await user.run('destroy c --yes');
  assert.deepEqual(Object.keys(await listing()).toSorted(), ['a-login001', 'b-login001', 'd-login001', 'e-login001']);
});

test('what fails in AWS is reported by its cause, stays listed, and can be resumed', async (t) => {
  const user = new Sandbox(t, example.replace('ubuntu-24.04', 'ami-0badbad0'), aws.env);
  assert.match((await user.run('up lab --yes', 2)).stderr, /ami-0badbad0/);
  assert.deepEqual(await aws.leftovers(), []);

  user.configure(example);
  aws.faults.failStack('AWS::EC2::NatGateway', 'No more gateways');
  const [{ id, message }] = (await user.json('up lab --yes', 1)).operations;
  assert.match(message, /No more gateways/);
  assert.equal((await user.json('ls')).clusters[0].state, 'failed');

  aws.faults.capCapacity(3, 'c5.large');
  assert.match((await user.run(`resume ${id} --yes`, 3)).stderr, /1 of 4 compute nodes did not start \(compute004\)/);
  await seeInConsole(lab([1, 2, 3]));
  aws.faults.clear();
  aws.faults.lose('RunInstances', { times: 3 });
  await user.run(`resume ${id} --yes`);
  await seeInConsole(lab([1, 2, 3, 4]));
});

test("one cloud's missing credentials are an error for that cloud alone, and a filter asks no other", async (t) => {
  const clouds = 'clouds:\n  london: {provider: aws, region: eu-west-2, profile: absent}\n  sim: {provider: demo}\n';
  const user = new Sandbox(t, example.replace('clouds:\n', clouds), aws.env);
  await user.run('ls --provider demo');
  await user.run('ls --cloud sim');
  await user.run('templates');
  assert.equal(aws.calls.length, 0);
  const { errors } = await user.json('ls', 3);
  assert.deepEqual(
    errors.map(({ cloud, kind }: any) => [cloud, kind]),
    [['london', 'auth']],
  );
  await user.run('ls --cloud london', 1);
});
