import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { withSnapshot } from '../../../packages/core/src/engine/session.ts';
import { savePlan, startOperation } from '../../../packages/core/src/engine/start.ts';
import { affordable, budgetNotices } from '../../../packages/core/src/engine/cost/budget.ts';
import { itemsOf } from '../../../packages/core/src/engine/cost/items.ts';
import { pricesOf } from '../../../packages/core/src/engine/cost/prices/lookup.ts';
import { checkedPlan } from '../../../packages/core/src/engine/effects/enforce.ts';
import { MusterError } from '../../../packages/core/src/base/errors.ts';
import { estimateJson, formatAmount, formatEstimate } from '../../../packages/core/src/engine/report/money.ts';
import { proposalJson } from '../../../packages/core/src/engine/report/plan.ts';
import { textOf } from '../../../packages/core/src/engine/report/report.ts';
import { onlyMachines, openLab } from '../../support/instant-lab.ts';

const compute = 'pools: {compute: {count: 2, size: small}}';
const mixed = `pools: {front: {count: 1, size: medium, public_ip: true, disk: 50},
  compute: {count: 2, size: small, public_ip: false, volumes: {data: {size: 10}, tmp: {size: 5, scratch: true}}}}`;

test('the rate that a plan predicts is the rate that is seen once it is applied', async (t) => {
  const lines = [
    'scale lab compute=0',
    'scale lab compute=4 front=2',
    'scale lab compute=1 --delete-volumes',
    'power off lab',
    'power on lab',
    'add lab/compute --size large',
    'rm lab/compute001',
    'set lab/compute --size xlarge --force',
    'rebuild lab/compute',
    'volume create lab/extra --size 100',
    'volume set lab/compute002-data --size 40',
    'volume rm lab/compute001-data',
    'up lab --update',
  ];
  const applied = new Set<string>();
  const story = fc.asyncProperty(fc.shuffledSubarray(lines, { minLength: lines.length }), async (chosen) => {
    const lab = openLab(t, mixed, 'currency: USD');
    for (const line of ['up lab', ...chosen]) {
      if (line.endsWith('--update')) lab.configure(mixed.replace('disk: 50', 'disk: 80').replace('small', 'large'));
      const proposal = await lab.plan(line).catch((error) => assert.ok(error instanceof MusterError, error));
      if (!proposal?.plan.stages.length) continue;
      const before = (await lab.rate())?.amount ?? 0;
      await startOperation(lab.session, proposal);
      const [{ cost }, seen] = [proposalJson(proposal) as any, await lab.rate()];
      assert.deepEqual(cost.after.hourly, seen, line);
      assert.ok(Math.abs(before + cost.change.hourly.amount - seen.amount) < 1e-9, line);
      applied.add(line);
    }
  });
  await fc.assert(story, { seed: 12, numRuns: 2, endOnFailure: true });
  assert.deepEqual(
    lines.filter((line) => !applied.has(line)),
    [],
  );
});

test('what is off, and what a destroy keeps, still costs, and a later cluster takes that over', async (t) => {
  const prices =
    'prices: {small: 1, medium: 2}, other_prices: {disk_gb_month: 0.73, address_hour: 0.01, nat_hour: 0.5}';
  const lab = openLab(t, mixed, prices);
  await lab.run('up lab');
  assert.equal((await lab.rate()).amount, 4.64);
  assert.match(await lab.said('power off lab'), /cost: -4\.01 USD\/h \(-2,927 USD\/month\), to 0\.63 USD\/h\./);
  await lab.run('power off lab');
  assert.match(textOf((await lab.answer('ls')).report.lines[0]), /estimated 0\.63 USD\/h for disks, addresses, NAT$/);
  assert.match(await lab.said('destroy lab'), /leaving 0\.02 USD\/h for volumes\./);
  assert.match(await lab.said('destroy lab --delete-volumes'), /-0\.63 USD\/h .*, to nothing\./);
  await lab.run('destroy lab');
  assert.match(await lab.said('volume rm lab/compute001-data'), /cost: -0\.01 USD\/h/);
  assert.match(await lab.said('up lab'), /to 4\.64 USD\/h\./);
});

test('each cloud bills its own things while a node is off', async (t) => {
  const lab = openLab(t, 'pools: {compute: {count: 1, size: small, public_ip: true}}');
  await lab.run('up lab');
  await lab.run('power off lab');
  const inventory = await lab.session.clouds.inventory(lab.record());
  const billed = (provider: string, settings = {}, stillBilled = false) =>
    itemsOf(
      { ...lab.record(), cloud: { name: 'c', provider, settings } },
      { ...inventory, machines: inventory.machines.map((machine) => ({ ...machine, stillBilled })) },
    )
      .map(({ good }) => good.kind)
      .join();
  assert.equal(billed('aws'), 'disk');
  assert.equal(billed('azure'), 'disk,address');
  assert.equal(billed('azure', {}, true), 'machine,disk,address');
  assert.equal(billed('cloudscale'), 'machine,disk');
  assert.equal(billed('openstack'), 'machine,disk,address');
  assert.equal(billed('openstack', { power_off: 'shelve' }), 'disk,address');
  assert.equal(billed('opennebula', { power_off: 'undeploy' }), 'disk');
  assert.equal(billed('opennebula', { power_off: 'poweroff' }), 'machine,disk');
});

test('of a cluster that is not adopted, only a part of the rate is known', async (t) => {
  const lab = openLab(t, compute, 'prices: {sim.small: 0.1}, other_prices: {address_hour: 0}');
  await lab.run('up lab');
  await lab.session.store.clusters.delete('lab');
  const known = [{ amount: 0.2, currency: 'USD' }];
  assert.deepEqual(await lab.rate(), { amount: null, currency: null, known, unknown: ['disks', 'the network'] });
});

test('a budget allows exactly its rate and refuses more, until an update raises it', async (t) => {
  const lab = openLab(t, `budget: {hourly: 0.3}, ${compute}`);
  await assert.rejects(lab.run('up lab compute=4'), /from an estimated 0 USD to 0\.40 USD .* in the template lab\.$/);
  assert.equal(lab.record(), null);
  await lab.run('up lab');
  const room = async () => {
    const { session, record } = lab;
    return affordable(
      record(),
      await session.clouds.inventory(record()),
      'compute',
      await pricesOf(session, record().cloud),
    );
  };
  assert.equal(await room(), 1);
  await lab.run('scale lab compute=3');
  assert.equal(await room(), 0);
  for (const line of ['scale lab compute=4', 'set lab/compute001 --size large --force'])
    await assert.rejects(lab.run(line), { kind: 'refused', message: /over its budget of 0\.30 USD.*up lab --update/ });
  lab.configure(`budget: {hourly: 0.7}, ${compute}`);
  assert.match(await lab.said('up lab --update compute=7'), /limit: 0\.3\/h -> 0\.7\/h/);
  await lab.run('up lab --update compute=7');
  assert.equal((await lab.rate()).amount, 0.7);
});

test('when prices rise, a saved plan is refused, and what lowers or keeps the rate is not', async (t) => {
  const template = `budget: {hourly: 0.5}, ${compute}`;
  const lab = openLab(t, template);
  await lab.run('up lab');
  const saved = await lab.plan('scale lab compute=3');
  await savePlan(lab.session, saved);
  lab.configure(template, onlyMachines(0.15));
  assert.match(await lab.said(`apply ${saved.plan.id}`), /\+0\.15 USD\/h/);
  lab.configure(template, onlyMachines(1));
  await assert.rejects(lab.plan(`apply ${saved.plan.id}`), { kind: 'refused' });
  await assert.rejects(startOperation(lab.session, saved), { kind: 'refused' });
  for (const line of ['rebuild lab/compute001', 'power reboot lab', 'scale lab compute=1', 'power off lab'])
    assert.equal((await lab.run(line)).length, 1);
  await assert.rejects(lab.run('power on lab'), { kind: 'refused' });
});

test('an operation is resumed only within the budget', async (t) => {
  const template = `budget: {hourly: 0.5}, ${compute}`;
  const lab = openLab(t, template);
  await lab.run('up lab');
  const proposal = await lab.plan('scale lab compute=4');
  await startOperation({ ...lab.session, launchRunner: async () => undefined }, proposal);
  const resuming = await lab.plan(`resume ${proposal.plan.id}`);
  assert.equal((proposalJson(resuming) as any).cost.change.hourly.amount, 0.2);
  lab.configure(template, onlyMachines(0.2));
  await assert.rejects(lab.plan(`resume ${proposal.plan.id}`), { kind: 'refused' });
  await assert.rejects(startOperation(lab.session, resuming), { kind: 'refused' });
});

test('a budget says which prices besides those of machines it does not count', async (t) => {
  const lab = openLab(t, `budget: {hourly: 1}, ${compute}`);
  const { plan } = await lab.plan('up lab');
  const prices = { currency: null, machines: {}, disks: {}, address: null, nat: null };
  const planOn = async (machines) => {
    const cloud = { name: 'alps', provider: 'cloudscale', settings: { zone: 'lpg1' }, prices: { ...prices, machines } };
    return checkedPlan(await withSnapshot(lab.session), {
      plan: { ...plan, cluster: { ...plan.cluster, cloud } },
      resume: false,
    });
  };
  await assert.rejects(
    planOn({}),
    /no price is known for sim\.small.*Add `prices: \{ sim\.small: PRICE \}` under clouds\.alps/s,
  );
  const { cost } = await planOn({ small: 0.1 });
  assert.match(cost!.notes.join(' '), /does not count what has no known price: disks\..*clouds\.alps\.other_prices/);
});

test('a cluster whose cloud cannot be listed has an unknown rate', async (t) => {
  const lab = openLab(t, compute);
  await lab.run('up lab');
  lab.configure(compute, 'fail: listing');
  const { json, lines } = (await lab.answer('ls')).report;
  assert.deepEqual([json.clusters[0].rate.hourly.amount, json.clusters[0].rate.monthly.known], [null, []]);
  assert.match(textOf(lines[0]), /cost unknown$/);
});

test('plans, ls and ticks warn at shares of the monthly sum', async (t) => {
  const lab = openLab(t, `budget: {monthly: 10}, ${compute}`);
  await lab.run('up lab');
  assert.deepEqual((await lab.answer('ls')).report.warnings, []);
  await lab.clock.sleep(41 * 3_600_000);
  const warning = /lab has used 80% of its monthly budget of 10\.00 USD: an estimated 8\.2\d USD so far\./;
  assert.match((await lab.answer('ls')).report.warnings.join(), warning);
  assert.match(await lab.said('scale lab compute=3'), warning);
  const keys = (amount: number, month: number) =>
    budgetNotices(lab.record(), { known: [{ amount, currency: 'USD' }], unknown: [] }, Date.UTC(2031, month))
      .map(({ key }) => key)
      .join();
  assert.deepEqual(
    [keys(4.99, 0), keys(5, 0), keys(7, 0), keys(8, 0), keys(12, 0), keys(12, 1)],
    ['', 'budget 2031-01 50', 'budget 2031-01 50', 'budget 2031-01 80', 'budget 2031-01 100', 'budget 2031-02 100'],
  );
});

test('a wrong budget is refused with its place and a fix', (t) => {
  const lab = openLab(t, compute);
  for (const [budget, message] of [
    ['5', /Say what it limits/],
    ['{currency: EUR}', /Say what it limits/],
    ['{hourly: $5}', /not a sum of money/],
    ['{hourly: -1}', /above 0/],
    ['{monthly: 1,000}', /no commas/],
    ['{hourly: 1, daily: 5}', /key is unknown/],
  ] as const) {
    lab.configure(`budget: ${budget}, ${compute}`);
    const { templates, problems } = lab.session.config();
    assert.deepEqual([templates.length, problems[0]?.path[2]], [0, 'budget'], budget);
    assert.match(problems[0]!.message, message);
  }
});

test('no sum is shown as 0, and no part as a whole', () => {
  const isClose = (amount: number) => Math.abs(Number(formatAmount(amount).replaceAll(',', '')) / amount - 1) < 0.05;
  fc.assert(fc.property(fc.double({ min: 1e-12, max: 1e9, noNaN: true }), isClose), { seed: 12 });
  const known = [
    { amount: 0.5, currency: 'USD' },
    { amount: 2, currency: 'CHF' },
  ];
  assert.equal(formatEstimate({ known, unknown: ['disks'] }, '/h'), '0.50 USD/h + 2.00 CHF/h + unknown');
  assert.equal(formatEstimate({ known: [{ amount: 0, currency: 'USD' }], unknown: ['disks'] }), 'unknown');
  assert.deepEqual(estimateJson({ known, unknown: [] }), { amount: null, currency: null, known, unknown: [] });
});
