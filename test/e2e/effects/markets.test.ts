import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import { tick } from '../../../packages/core/src/features/policies/tick/tick.ts';
import { openLab } from '../../support/instant-lab.ts';

const pools = (keys: string) => `pools: {compute: {count: 3, size: large, ${keys}}}`;
const hourly = ({ known }: any) => known[0].amount;
const close = (a: number, b: number) => assert.ok(Math.abs(a - b) < 1e-9, `${a} is not ${b}`);

async function costOfUp(t: TestContext, keys: string) {
  const { cost, effects } = (await openLab(t, pools(keys), 'speed: 1').plan('up lab')).plan;
  return { likely: hourly(cost.after), worst: hourly(effects.cost.after), notes: cost.notes.join(' ') };
}

test('`spot: prefer` is priced as spot, at worst as on-demand, and then by what it got', async (t) => {
  const [spot, onDemand] = [await costOfUp(t, 'spot: true'), await costOfUp(t, 'spot: false')];
  assert.ok(spot.worst < onDemand.likely);
  assert.deepEqual(await costOfUp(t, 'spot: prefer'), { ...spot, worst: onDemand.worst });

  const lab = openLab(t, pools('spot: prefer'), 'capacities: {spot: 1}');
  await lab.run('up lab');
  assert.deepEqual(
    (await lab.nodes()).map(({ market }) => market),
    ['spot', 'on-demand', 'on-demand'],
  );
  close(hourly(await lab.rate()), spot.likely / 3 + (onDemand.likely * 2) / 3);
});

test('a budget holds `spot: prefer` to its on-demand price', async (t) => {
  const budget = `budget: {hourly: ${(await costOfUp(t, 'spot: false')).likely - 0.01}}`;
  await openLab(t, `${budget}, ${pools('spot: true')}`, 'speed: 1').plan('up lab');
  await assert.rejects(
    openLab(t, `${budget}, ${pools('spot: prefer')}`, 'speed: 1').plan('up lab'),
    /if compute got no spot machines, which is .* over its budget/,
  );
});

test('a reservation is counted at on-demand prices, and the plan says that it is billed while unused', async (t) => {
  const { likely, notes } = await costOfUp(t, 'reservation: ours');
  assert.equal(likely, (await costOfUp(t, 'spot: false')).likely);
  assert.match(notes, /even while no node uses it/);

  const lab = openLab(
    t,
    'pools: {held: {count: 1, size: large, reservation: ours}, other: {count: 1, size: small}}',
    '',
  );
  await lab.run('up lab');
  assert.deepEqual((await lab.plan('scale lab other=2')).plan.cost.notes, []);
});

test("a lease's end removes a pool's spot nodes, and keeps the disks of its on-demand ones", async (t) => {
  const lab = openLab(t, pools('spot: prefer'), 'capacities: {spot: 1}');
  await lab.run('up lab --for 1h');
  const [, ...kept] = (await lab.nodes()).map(({ id }) => id);
  await lab.clock.sleep(3_600_000);
  await tick(lab.session);
  await lab.clock.sleep(60_000);
  assert.deepEqual(
    (await lab.nodes()).map(({ id, state }) => [id, state]),
    [null, ...kept].map((id) => [id, 'stopped']),
  );
});
