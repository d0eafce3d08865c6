import assert from 'node:assert/strict';
import { after, beforeEach, test } from 'node:test';
import { exact } from '../../../packages/core/src/model/money.ts';
import { priceEndpointOf } from '../../../packages/core/src/providers/azure/pricing/billing.ts';
import { openPricing } from '../../../packages/core/src/providers/azure/pricing/capability.ts';
import { readCloudSettings } from '../../../packages/core/src/providers/azure/settings.ts';
import type { PricedItem } from '../../../packages/core/src/cloud/pricing.ts';
import { hastyClock as clock } from '../providers/fixtures.ts';
import { locations } from '../../fakes/azure/arm/world.ts';
import { startRetailPrices } from '../../fakes/azure/retail-prices.ts';

const list = await startRetailPrices();
process.env.no_proxy = '127.0.0.1';
after(() => list.stop());
beforeEach(() => {
  list.faults.clear();
  list.calls.length = 0;
  list.switches.garbage = undefined;
});

const settings = { ...readCloudSettings({ location: locations[0], price_endpoint: list.url }), subscription: '' };
const pricing = openPricing({ settings, clock });
const quote = (good: PricedItem, currency: string | null = null) =>
  pricing.quote(good, { currency, signal: new AbortController().signal });
const machine = (type: string, spot = false): Extract<PricedItem, { kind: 'machine' }> => ({
  kind: 'machine',
  type,
  spot,
  zone: null,
});
const large = machine('Standard_D4s_v5');

test("Azure's prices are told from their look-alikes, across pages", async () => {
  const cases: [PricedItem, number | null][] = [
    [large, 0.23],
    [machine('Standard_D4s_v5', true), 0.05],
    [{ ...large, windows: true }, 0.41],
    [{ ...large, spot: true, windows: true }, 0.09],
    [{ ...machine('Standard_B2als_v2'), windows: true }, null],
    [{ kind: 'disk', type: 'StandardSSD_LRS', sizeGb: 32 }, 0.003],
    [{ kind: 'disk', type: 'standardssd_lrs', sizeGb: 33 }, 0.006],
    [{ kind: 'disk', type: 'Standard_LRS', sizeGb: 1 }, 0.002],
    [{ kind: 'disk', type: 'Premium_ZRS', sizeGb: 100 }, 0.04],
    [{ kind: 'filesystem', type: 'Premium_LRS' }, 0.0002],
    [{ kind: 'filesystem', type: 'Premium_ZRS' }, 0.0003],
    [{ kind: 'address' }, 0.005],
    [{ kind: 'nat' }, 0.045],
    [{ kind: 'snapshot' }, 0.00005],
    [{ kind: 'disk', type: 'UltraSSD_LRS', sizeGb: 100 }, null],
    [machine('Standard_B2als_v2', true), null],
    [machine("x' and armSkuName eq 'Standard_D4s_v5"), null],
  ];
  for (const [good, amount] of cases) {
    const money = await quote(good);
    assert.equal(money && exact(money.amount), amount, JSON.stringify(good));
  }
});

test("they come in the cloud's currency, or else in dollars", async () => {
  assert.deepEqual(await quote(large, 'EUR'), { amount: 0.115, currency: 'EUR' });
  assert.deepEqual(await quote(large, 'ISK'), { amount: 0.23, currency: 'USD' });
});

test('throttling is waited out, and an outage is told', async () => {
  list.faults.refuse('*', { code: 'TooManyRequests', status: 429, times: 2 });
  assert.equal((await quote(large))?.amount, 0.23);
  list.faults.refuse('*', { code: 'Down', status: 503 });
  await assert.rejects(quote(large), /Azure's price list.*HTTP 503/);
});

test('garbage, endless pages and a link to another origin are refused', async (t) => {
  const other = await startRetailPrices();
  t.after(() => other.stop());
  const cases: [unknown, RegExp][] = [
    ['<html>Sign in to the wifi', /cannot read/],
    [{ Items: [{ retailPrice: 'free' }] }, /cannot read/],
    [{ Items: [], NextPageLink: `${list.url}/api/retail/prices` }, /over 60 pages/],
    [{ Items: [], NextPageLink: `${other.url}/api/retail/prices` }, /another host/],
  ];
  for (const [garbage, message] of cases) {
    list.switches.garbage = garbage;
    await assert.rejects(quote(large), message);
  }
  assert.deepEqual(other.calls, []);
});

test('only the public Azure has the public list', () => {
  const endpointWith = (more: object, signIn = '') => {
    process.env.AZURE_AUTHORITY_HOST = signIn;
    return priceEndpointOf(readCloudSettings({ location: 'westeurope', ...more }));
  };
  const own = 'https://127.0.0.1:9';
  assert.equal(endpointWith({}), 'https://prices.azure.com');
  assert.equal(endpointWith({}, 'https://login.microsoftonline.com/'), 'https://prices.azure.com');
  assert.equal(endpointWith({ endpoint: own, price_endpoint: own }), own);
  for (const endpoint of [endpointWith({ endpoint: own }), endpointWith({ authority: own }), endpointWith({}, own)])
    assert.equal(endpoint, null);
});
