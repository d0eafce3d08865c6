import assert from 'node:assert/strict';
import { test } from 'node:test';
import { demoConfig, eventually, Sandbox } from '../support/sandbox.ts';
import { stoppedRunner } from '../support/stopped-runner.ts';

const allRunning = { login001: 'running', compute001: 'running', compute002: 'running', compute003: 'running' };
const slow = demoConfig({ cloud: 'speed: 1' });

test('a saved plan changes nothing until it is applied, applies once, and goes stale', async (t) => {
  const user = new Sandbox(t, demoConfig());
  await user.run('up lab --yes');
  const save = async (line: string) => /muster apply (\w+)/.exec((await user.run(`${line} --plan`)).stdout)![1];
  const [grow, shrink] = await Promise.all([save('scale lab compute=4'), save('scale lab compute=1')]);
  await user.run(`apply ${grow}`, 2);
  assert.deepEqual(await user.states('lab'), allRunning);
  await user.run(`apply ${grow} --yes`);
  assert.match((await user.run(`apply ${grow} --yes`, 4)).stderr, /applied already/);
  assert.match((await user.run(`apply ${shrink} --yes`, 4)).stderr, /stale/);
  assert.deepEqual(await user.states('lab'), { ...allRunning, compute004: 'running' });
});

test('a runner holds its cluster while it sleeps, frees it when killed, and is resumed', async (t) => {
  const user = new Sandbox(t, slow);
  const [{ id, pid, state }] = (await user.json('up lab --yes --detach')).operations;
  process.kill(pid, 'SIGSTOP');
  assert.equal(state, 'running');
  assert.match((await user.run('destroy lab --yes', 4)).stderr, /busy: \S+ has been running `up lab` since/);

  process.kill(pid, 'SIGKILL');
  await eventually(async () => assert.equal((await user.json('ops')).operations[0].state, 'interrupted'));
  assert.match((await user.run(`logs ${id}`)).stdout, new RegExp(`muster resume ${id}`));
  user.configure(demoConfig());
  await user.run(`resume ${id} --yes`);
  assert.deepEqual(await user.states('lab'), allRunning);
  assert.match((await user.run(`logs ${id} -f`)).stdout, /lab is up/);
});

test('Ctrl-C, cancel and --timeout each stop an operation and say how to go on', async (t) => {
  const user = new Sandbox(t, slow);
  const up = user.start('up lab --yes --json');
  await eventually(() => assert.match(up.output.stderr, /started/));
  up.child.kill('SIGINT');
  const { code, stdout, stderr } = await up.finished;
  const [{ id, state }] = JSON.parse(stdout).operations;
  assert.deepEqual([code, state], [130, 'interrupted']);
  assert.match(stderr, new RegExp(`muster resume ${id}`));

  assert.match((await user.run(`resume ${id} --yes --timeout 1ms`, 1)).stderr, /timed out/);
  await user.run('destroy lab --yes');

  const second = await stoppedRunner(user, () => user.run('up lab --yes --detach'));
  await user.run(`cancel ${second.id} --detach`);
  process.kill(second.pid, 'SIGCONT');
  assert.match((await user.run(`logs ${second.id} -f`, 130)).stdout, /cancelled by/);
  assert.match((await user.run(`resume ${id} --yes`, 4)).stderr, /destroyed/);
});

test('an operation outlives the shell that started it', async (t) => {
  const user = new Sandbox(t, demoConfig({ cloud: 'speed: 4' }));
  const up = user.start('up lab --yes');
  const [, id] = await eventually(() => [.../operation (\w+) started/.exec(up.output.stderr)!]);
  up.child.kill('SIGKILL');
  await user.run(`logs ${id} -f`);
  assert.deepEqual(await user.states('lab'), allRunning);
});
