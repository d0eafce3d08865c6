import assert from 'node:assert/strict';
import { test } from 'node:test';
import { bootMs, leastMs, runOn, ThrottledCloud } from './throttled-cloud.ts';

const launchTimes = (cloud: ThrottledCloud, pool: string) =>
  [...cloud.held.values()].filter((machine) => machine.pool === pool).map(({ createdAt }) => createdAt);

function assertWhole(cloud: ThrottledCloud, count: number): void {
  const good = [...cloud.held.values()].filter(({ state, labelled }) => state === 'running' && labelled);
  assert.deepEqual([cloud.held.size, new Set(good.map(({ pool, number }) => pool + number)).size], [count, count]);
}

test('5,000 nodes run, and then are named, each within 1.1 times the least time that the buckets allow', async () => {
  const cloud = new ThrottledCloud();
  const { state, tookMs, namingMs, journal } = await runOn(cloud, { pools: { login: 1, compute: 4999 } });
  assert.deepEqual([state, cloud.throttles], ['succeeded', 0]);
  assertWhole(cloud, 5000);
  const least = leastMs('RunInstances resources', 5000);
  assert.ok(tookMs >= least && tookMs <= least * 1.1, `${tookMs} ms against ${least}`);
  assert.ok(namingMs <= leastMs('CreateTags', 5000) * 1.1, `${namingMs} ms`);
  assert.ok(
    journal.some((entry) => entry.type === 'progress' && entry.task.done > 2000 && entry.at < least / 2),
    'progress shows while the launch goes on',
  );
});

test('a small pool does not wait behind large ones, which advance together', async () => {
  const cloud = new ThrottledCloud();
  await runOn(cloud, { pools: { first: 900, second: 900, third: 900, small: 30 } });
  assertWhole(cloud, 2730);
  assert.ok(Math.max(...launchTimes(cloud, 'small')) < 1000);
  for (const at of [30_000, 300_000, 600_000]) {
    const counts = ['first', 'second', 'third'].map((pool) => launchTimes(cloud, pool).filter((it) => it <= at).length);
    assert.ok(Math.max(...counts) - Math.min(...counts) <= 40, `${counts.join()} at ${at} ms`);
  }
});

test('a bucket that someone else has emptied is backed off from, and little time is lost', async () => {
  const cloud = new ThrottledCloud();
  cloud.spend({ 'RunInstances resources': 1000 });
  const { state, tookMs } = await runOn(cloud, { pools: { compute: 1200 } });
  assert.equal(state, 'succeeded');
  assertWhole(cloud, 1200);
  assert.ok(cloud.throttles > 0 && cloud.throttles < 20, `${cloud.throttles} throttles`);
  assert.ok(tookMs < (leastMs('RunInstances resources', 2200) + bootMs) * 1.1, `${tookMs} ms`);
});

test('a cancel ends the wait for tokens at once, and leaves no launch in doubt', async () => {
  const cloud = new ThrottledCloud();
  const { state, tookMs, journal } = await runOn(cloud, { pools: { compute: 2000 }, cancelAfterMs: 25_000 });
  assert.deepEqual([state, tookMs], ['cancelled', 25_000]);
  const asked = journal.flatMap((it) =>
    it.type === 'intent' && it.call.action === 'launch' ? it.call.batch.numbers : [],
  );
  const answered = journal.flatMap((it) => (it.type === 'outcome' ? it.accepted : []));
  assert.deepEqual([asked.length, answered.length, cloud.held.size], [1040, 1040, 1040]);
});

test('a size that is sold out costs the next size no wait', async () => {
  const cloud = new ThrottledCloud();
  cloud.soldOut.add('sim.large');
  const { tookMs } = await runOn(cloud, { pools: { compute: 1500 } });
  assertWhole(cloud, 1500);
  assert.ok(tookMs < (leastMs('RunInstances resources', 1500) + bootMs) * 1.1, `${tookMs} ms`);
});

test("naming is tried again while an id is unknown, and its failure is not the operation's", async () => {
  const late = Object.assign(new ThrottledCloud(), { tagLagMs: bootMs + 15_000 });
  assert.equal((await runOn(late, { pools: { compute: 20 } })).backlog, null);
  assertWhole(late, 20);

  const never = Object.assign(new ThrottledCloud(), { tagLagMs: Infinity });
  const { state, backlog } = await runOn(never, { pools: { compute: 20 } });
  assert.equal(state, 'succeeded');
  assert.match(backlog!.failure!.message, /is not known yet/);
});

test('stopping, starting and deleting keep to their own buckets', async () => {
  const cloud = new ThrottledCloud();
  const pools = { compute: 1600 };
  await runOn(cloud, { pools });
  const nodes = [...cloud.held.values()].map(({ pool, number, id }) => ({ pool, number, id }));
  for (const [step, bucket, goal] of [
    [{ kind: 'power', action: 'off', nodes }, 'StopInstances resources', 'stopped'],
    [{ kind: 'power', action: 'on', nodes }, 'StartInstances resources', 'running'],
    [{ kind: 'remove', pool: 'compute', nodes }, 'TerminateInstances resources', 'gone'],
  ] as const) {
    const { tookMs } = await runOn(cloud, { pools, steps: [step] });
    assert.deepEqual(
      [new Set([...cloud.held.values()].map(({ state }) => state)), cloud.throttles],
      [new Set([goal]), 0],
    );
    const firstAndLastListingMs = 5000;
    assert.ok(tookMs <= leastMs(bucket, 1600) * 1.1 + firstAndLastListingMs, `${bucket}: ${tookMs} ms`);
  }
});
