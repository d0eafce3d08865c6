import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { systemClock } from '../../packages/core/src/base/clock.ts';
import { Store } from '../../packages/core/src/store/store.ts';
import { startRetailPrices } from '../fakes/azure/retail-prices.ts';
import { stageAzure } from '../fakes/azure/stage.ts';
import { onDisk } from '../support/on-disk.ts';
import { eventually, Sandbox } from '../support/sandbox.ts';

const { azure } = await stageAzure();

async function stage(t: TestContext, keys = '') {
  const list = await startRetailPrices(azure.tls);
  t.after(() => list.stop());
  const config = `clouds:
  london: ${JSON.stringify({ provider: 'azure', ...azure.settings, price_endpoint: list.url })}
templates:
  lab:
    cloud: london
    image: ubuntu-24.04
    login: {user: ubuntu, key: ~/.ssh/id_ed25519}
    network: {nat: false}
    ${keys}
    pools:
      compute: {count: 2, size: small}
`;
  return { list, user: new Sandbox(t, config, azure.env) };
}

test('a plan does not wait for a silent price list, and the next has what arrived after it', async (t) => {
  const { list, user } = await stage(t);
  const store = new Store(user.home, systemClock);
  const states = () => [
    ...new Set(
      onDisk(store)
        .quotes.keys()
        .map((key) => onDisk(store).quotes.get(key)?.state),
    ),
  ];
  let answer = () => {};
  list.switches.held = new Promise<void>((resolve) => (answer = resolve));

  const first = await user.run('up lab --plan');
  assert.deepEqual(states(), ['asked']);
  assert.match(first.stdout, /Estimated cost: .*unknown/);

  answer();
  await eventually(() => assert.deepEqual(states(), ['answered']));
  // The lock is free once the process that fetched them has gone.
  await (await store.lockShared('prices.azure', 60_000))!.release();
  const asked = list.calls.length;
  assert.match((await user.run('up lab --plan')).stdout, /Estimated cost: \+0\.086 USD\/h/);
  assert.equal(list.calls.length, asked);
  assert.ok(list.calls.every(({ headers }) => !headers.authorization));
});

test('under a budget, the first plan waits for its prices and is held to them', async (t) => {
  const { list, user } = await stage(t, 'budget: {hourly: 0.05}');
  let answer = () => {};
  list.switches.held = new Promise<void>((resolve) => (answer = resolve));
  const refused = user.run('up lab --yes', 1);
  await eventually(() => assert.ok(list.calls.length > 0));
  await setTimeout(2000);
  answer();
  assert.match((await refused).stderr, /over its budget of 0\.05 USD/);
  assert.deepEqual((await user.json('ls')).clusters, []);
  await (await new Store(user.home, systemClock).lockShared('prices.azure', 60_000))!.release();
});
