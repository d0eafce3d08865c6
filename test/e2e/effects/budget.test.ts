import assert from 'node:assert/strict';
import { test } from 'node:test';
import { proposalJson } from '../../../packages/core/src/engine/report/plan.ts';
import { openLab } from '../../support/instant-lab.ts';

test("a budget counts a pool's dearest size", async (t) => {
  const prices =
    'capacity: 1, prices: {cheap: 0.1, dear: 30}, other_prices: {disk_gb_month: 0, nat_hour: 0, address_hour: 0}';
  const pools = 'pools: {compute: {count: 2, size: [cheap, dear]}}';
  const lab = openLab(t, `budget: {hourly: 1}, ${pools}`, prices);
  await assert.rejects(lab.run('up lab'), /to 60\.00 USD an hour with the most expensive size of compute/);
  lab.configure(`budget: {hourly: 60, currency: EUR}, ${pools}`);
  await assert.rejects(lab.run('up lab'), /prices: \{ dear: PRICE, cheap: PRICE \}/);
  lab.configure(`budget: {hourly: 60}, ${pools}`);
  assert.match(await lab.said('up lab'), /to 0\.20 USD\/h\.\nIn the worst case: 60\.00 USD\/h\./);
  assert.equal((proposalJson(await lab.plan('up lab')) as any).effects.cost.after.hourly.amount, 60);
});

test('prices in another currency do not pass a budget, and the line that the refusal gives mends that', async (t) => {
  const template = 'budget: {hourly: 1, currency: chf}, pools: {compute: {count: 2, size: small}}';
  const lab = openLab(t, template);
  const message =
    /budget is in CHF, and sim\.small is priced in USD.*`currency: CHF` and `prices: \{ sim\.small: PRICE \}` under clouds\.sim/s;
  await assert.rejects(lab.run('up lab'), { kind: 'refused', message });
  lab.configure(template, 'currency: CHF, prices: { sim.small: 0.1 }');
  await lab.run('up lab');
  lab.configure(template);
  for (const line of ['rebuild lab/compute001', 'power off lab']) assert.equal((await lab.run(line)).length, 1);
  await assert.rejects(lab.run('power on lab'), { message });
});

test('a spent monthly budget refuses growth, and still lets people keep and reach their data', async (t) => {
  const template = (monthly) => `budget: {monthly: ${monthly}}, pools: {
    login: {count: 1, size: small}, storage: {count: 1, size: small, groups: nfs_server, volumes: {data: {size: 10}}},
    compute: {count: 2, size: small, volumes: {tmp: {size: 5, scratch: true}}}}`;
  const lab = openLab(t, template(10), 'prices: {small: 0.1, large: 0.4}');
  await lab.run('up lab');
  await lab.clock.sleep(30 * 3_600_000);
  const refused = { kind: 'refused', message: /this month, of a budget of 10\.00 USD.*raise budget\.monthly/s };
  for (const line of [
    'scale lab compute=3',
    'add lab/compute',
    'set lab/compute001 --size large --force',
    'volume create lab/more --size 100',
    'volume set lab/storage001-data --size 20',
  ])
    await assert.rejects(lab.run(line), refused, line);

  const provider = await lab.session.clouds.open(lab.record().cloud);
  await provider.remove(lab.record(), [(await lab.node('compute002')).id!]);
  await lab.clock.sleep(10_000);
  for (const line of ['up lab', 'rebuild lab/compute001', 'volume backup lab/storage001-data', 'power off lab'])
    assert.equal((await lab.outcome(line)).state, 'succeeded', line);
  await assert.rejects(lab.run('power on lab'), /`muster power on lab\/login001 lab\/storage001` is still allowed/);
  assert.equal((await lab.outcome('power on lab/login001 lab/storage001')).state, 'succeeded');

  lab.configure(template(100));
  await lab.run('up lab --update');
  assert.equal((await lab.outcome('power on lab')).state, 'succeeded');
});

test('a reboot is not priced as if it started the nodes that are off', async (t) => {
  const lab = openLab(t, 'pools: {compute: {count: 2, size: small}}');
  for (const line of ['up lab', 'power off lab/compute002']) await lab.run(line);
  assert.match(await lab.said('power reboot lab'), /Estimated cost: no change/);
});
