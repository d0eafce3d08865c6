import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { after, beforeEach, test, type TestContext } from 'node:test';
import { pricesOf, whyUnpriced } from '../../../packages/core/src/engine/cost/prices/lookup.ts';
import { exact, type Billable } from '../../../packages/core/src/model/money.ts';
import type { Settings } from '../../../packages/core/src/model/template.ts';
// Loaded beforehand, so that the SDKs' loading does not count against a fetch's time limit.
import '../../../packages/core/src/providers/aws/pricing/capability.ts';
import '../../../packages/core/src/providers/aws/provider.ts';
import { Clouds } from '../../../packages/core/src/engine/clouds.ts';
import { Store } from '../../../packages/core/src/store/store.ts';
import { hastyClock as clock } from '../providers/fixtures.ts';
import { freshen } from '../../e2e/cost/freshen.ts';
import { eventually } from '../../support/sandbox.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { environmentFor } from '../../fakes/aws/environment.ts';
import { startPriceList } from '../../fakes/aws/price-list.ts';

const list = await startPriceList();
after(() => list.stop());
beforeEach(() => {
  Object.assign(process.env, environmentFor(list.url), { AWS_ENDPOINT_URL_PRICING: list.url });
  list.faults.clear();
  list.calls.length = 0;
  list.switches.garbage = undefined;
});

const machine = (type: string, spot = false, zone: string | null = null): Extract<Billable, { kind: 'machine' }> => ({
  kind: 'machine',
  type,
  size: type,
  spot,
  zone,
});

async function fetched(t: TestContext, goods: Billable[], settings: Settings = {}, signal?: AbortSignal) {
  const home = scratchFolder();
  t.after(() => rmSync(home, { recursive: true }));
  const cloud = { name: 'main', provider: 'aws', settings: { region: 'eu-west-1', ...settings } };
  const session = { clock, store: new Store(home, clock), clouds: new Clouds({ home, clock }) };
  await freshen(session, cloud, goods, signal);
  const amounts = goods.map(await pricesOf(session, cloud)).map((price) => price && exact(price.amount));
  return { amounts, why: (await whyUnpriced(session, cloud, goods)).join('\n') };
}

test("AWS's prices are told from their look-alikes, across pages", async (t) => {
  const cases: [Billable, number | null][] = [
    [machine('c5.large'), 0.096],
    [machine('c5.large', true), 0.042],
    [machine('c5.large', true, 'eu-west-1a'), 0.031],
    [{ ...machine('c5.large'), windows: true }, 0.188],
    [{ ...machine('c5.large', true), windows: true }, 0.13],
    [{ ...machine('t3.small'), windows: true }, null],
    [{ kind: 'disk', type: 'gp3', sizeGb: 100 }, 0.01],
    [{ kind: 'disk', type: null, sizeGb: null }, 0.0008],
    [{ kind: 'filesystem', type: 'efs-bursting' }, 0.0005],
    [{ kind: 'nat' }, 0.048],
    [{ kind: 'backup' }, 0.00005],
    [{ kind: 'address' }, 0.005],
    [machine('p5.48xlarge'), null],
    [machine('x9.large'), null],
    [machine('x9.large', true), null],
  ];
  const goods = cases.map(([good]) => good);
  const { amounts, why } = await fetched(t, goods);
  assert.deepEqual(
    amounts,
    cases.map(([, amount]) => amount),
  );
  assert.match(why, /^The price list of main lacks some prices. Write them in clouds.main.prices.$/);
  assert.match(list.calls.find(({ action }) => action === 'GetProducts')!.signature!, /eu-central-1\/pricing/);
});

test('throttling is waited out, and a refusal of the Price List leaves spot prices', async (t) => {
  list.faults.refuse('GetProducts', { code: 'ThrottlingException', times: 1 });
  assert.deepEqual((await fetched(t, [machine('c5.large')])).amounts, [0.096]);

  list.faults.refuse('GetProducts', { code: 'AccessDeniedException' });
  const { amounts, why } = await fetched(t, [machine('c5.large'), machine('c5.large', true)]);
  assert.deepEqual(amounts, [null, 0.042]);
  assert.match(why, /Could not read the Price List.*AccessDeniedException.*iam-policy.json/);
});

test('garbage and silence leave a price unknown', async (t) => {
  for (const garbage of ['<html>Sign in to the wifi', { PriceList: ['{"product": 1}'] }]) {
    list.switches.garbage = garbage;
    const { amounts, why } = await fetched(t, [machine('c5.large')]);
    assert.deepEqual(amounts, [null]);
    assert.match(why, /No usable answer came from AWS/);
  }
  list.faults.hang('*');
  list.calls.length = 0;
  const patience = new AbortController();
  const waiting = fetched(t, [machine('c5.large')], {}, patience.signal);
  await eventually(() => assert.equal(list.calls.length, 1));
  patience.abort();
  assert.deepEqual(await waiting, { amounts: [null], why: 'The price list of main did not answer within 25s.' });
});

test('a cloud with an endpoint of its own is asked for no price, unless it names a list', async (t) => {
  assert.deepEqual((await fetched(t, [machine('c5.large')], { endpoint: `${list.url}/ec2` })).amounts, [0.096]);
  list.calls.length = 0;
  process.env.AWS_ENDPOINT_URL_PRICING = '';
  const { why } = await fetched(t, [machine('c5.large'), machine('c5.large', true)]);
  assert.match(why, /main has no price list/);
  assert.deepEqual(list.calls, []);
});
