import assert from 'node:assert/strict';
import { test } from 'node:test';
import { latestOperation, untilState } from '../e2e/draining/lab.ts';
import { hostsConfig, startHosts } from '../fakes/hosts/hosts.ts';
import { eventually } from '../support/sandbox.ts';

const command = `trap "echo ended >>log; exit 1" TERM; echo "drain $MUSTER_NODE" >>log; until test -e go; do sleep 0.1; done`;
const drain = (on: string) => `count: 1, drain: {on: ${on}, command: '${command}', undo: 'echo undo >>log'}`;

test('a drain command runs over SSH, on its node or on the login node, and a cancel ends it before undoing it', async (t) => {
  const hosts = await startHosts(t);
  const user = hosts.sandbox(
    hostsConfig({ compute: drain('node'), pools: `      gpu: {size: t3.small, ${drain('login')}}` }),
  );
  await user.run('up lab --yes');
  const [login, compute] = [await hosts.host(user, 'login001'), await hosts.host(user, 'compute001')];

  await user.run('scale lab compute=0 --yes --detach');
  await eventually(async () => assert.equal(await compute.run('cat ~admin/log'), 'drain compute001'));
  await user.run(`cancel ${(await latestOperation(user)).id}`);
  await untilState(user, 'cancelled');
  assert.equal(await compute.run('cat ~admin/log'), 'drain compute001\nended\nundo');

  await login.run('touch ~admin/go');
  await user.run('scale lab gpu=0 --yes');
  assert.equal(await login.run('cat ~admin/log'), 'drain gpu001');

  await compute.run('/etc/init.d/ssh stop');
  assert.match((await user.run('scale lab compute=0 --yes', 1)).stderr, /must be drained first/);
  assert.deepEqual(await user.states('lab'), { login001: 'running', compute001: 'running' });
});
