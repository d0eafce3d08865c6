import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { stageOpenNebula } from '../fakes/opennebula/stage.ts';
import { users } from '../fakes/opennebula/world.ts';
import { Sandbox } from '../support/sandbox.ts';

const { one } = await stageOpenNebula();

test('the built muster runs a cluster, and another store adopts and destroys it', async (t) => {
  const config = `clouds:
  campus: {provider: opennebula}
templates:
  lab:
    cloud: campus
    login: {user: ubuntu, key: ~/.ssh/id_ed25519}
    network: {existing: campus}
    pools:
      compute: {count: 1, template: worker}
`;
  // Time passes quickly, so that the runner seldom has to wait for another look.
  const ticking = setInterval(one.settle, 20);
  t.after(() => clearInterval(ticking));
  const env = { ...one.env, ONE_XMLRPC: one.settings.endpoint };
  const [first, second] = [new Sandbox(t, config, env), new Sandbox(t, config, env)];
  await first.run('up lab --yes');
  assert.match((await first.run('power off lab --yes')).stdout, /undeploy/i);
  await second.run('adopt lab --yes');
  await second.run('scale lab compute=2 --yes');
  assert.deepEqual(await second.states('lab'), { compute001: 'stopped', compute002: 'running' });

  const stored = [first, second].flatMap(({ home }) => readdirSync(home, { recursive: true, withFileTypes: true }));
  const texts = stored
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  assert.match(texts.join(), /ada#5@/);
  assert.doesNotMatch(texts.join(), new RegExp(`${users[0].password.slice(0, 6)}|from-the-template`));

  await second.run('destroy lab --yes');
  assert.deepEqual(await one.leftovers(), []);
});
