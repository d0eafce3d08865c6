import assert from 'node:assert/strict';
import { test } from 'node:test';
import { stageAzure } from '../fakes/azure/stage.ts';
import { Sandbox } from '../support/sandbox.ts';

const { azure } = await stageAzure();

test('the built muster runs a cluster, and another store adopts and destroys it', async (t) => {
  const config = `clouds:
  london: ${JSON.stringify({ provider: 'azure', ...azure.settings })}
templates:
  lab:
    cloud: london
    image: ubuntu-24.04
    login: {user: ubuntu, key: ~/.ssh/id_ed25519}
    pools:
      compute: {count: 1, size: small}
`;
  const [ada, ben] = [new Sandbox(t, config, azure.env), new Sandbox(t, config, azure.env)];
  await ada.run('up lab --yes');
  await ada.run('power off lab --yes');
  await ben.run('adopt lab --yes');
  await ben.run('scale lab compute=2 --yes');
  assert.deepEqual(await ben.states('lab'), { compute001: 'stopped', compute002: 'running' });
  assert.match((await ben.run('ls lab')).stdout, / {2}compute001-\w{6} /);
  await ben.run('destroy lab --yes');
  assert.deepEqual(await azure.leftovers(), []);
});
