import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { onDisk } from '../../../../../test/support/on-disk.ts';
import { instantSession, perform } from '../../app/instant-session.ts';
import { openSession } from '../../app/session.ts';
import { VirtualClock } from '../../base/virtual-clock.ts';

/** The real commands and runner on the demo cloud, on a clock that never waits. */
function lab(t: TestContext, compute = 'count: 4, required: 2, size: large') {
  const home = mkdtempSync(join(tmpdir(), 'muster-test-'));
  t.after(() => rmSync(home, { recursive: true }));
  const file = join(home, 'muster.yaml');
  const clock = new VirtualClock(1_800_000_000_000);
  const open = () =>
    instantSession(
      openSession({ actor: 'test', runnerScript: '', locations: { home, namedConfig: file, usualConfigs: [] } }),
      clock,
    );
  return {
    /** Runs a command with these switches set in the cloud. */
    async run(line: string, faults = '') {
      writeFileSync(
        file,
        `{clouds: {sim: {provider: demo, ${faults}}}, templates: {lab: {cloud: sim, image: i, pools: {login: {count: 1, size: small}, compute: {${compute}}}}}}`,
      );
      const [id] = await perform(open(), line);
      return onDisk(open().store).operation(id)!;
    },
    /** What the cloud holds. */
    async machines() {
      const provider = await open().clouds.open({ name: 'sim', provider: 'demo', settings: {} });
      const machines = (await provider.machines()).filter(({ state }) => state !== 'gone');
      return machines
        .map(({ pool, number, state, type }) => `${pool}${number} ${state === 'running' ? type.slice(4) : state}`)
        .toSorted();
    },
    clusters: () => onDisk(open().store).clusters.keys(),
  };
}

const whole = ['compute1 large', 'compute2 large', 'compute3 large', 'compute4 large', 'login1 small'];

test('with fewer than required nodes up has failed, with enough it is partial, and what started stays', async (t) => {
  const { run, machines } = lab(t);
  const first = await run('up lab', 'capacity: 1');
  assert.equal(first.state, 'failed');
  assert.match(
    first.message!,
    /3 of 4 compute nodes did not start \(compute\[002-004\]\)[^]*muster resume[^]*muster destroy lab/,
  );
  assert.deepEqual(await machines(), ['compute1 large', 'login1 small']);
  assert.equal((await run('up lab', 'capacity: 2')).state, 'partial');
  assert.equal((await run(`resume ${first.id}`)).state, 'succeeded');
  assert.deepEqual(await machines(), whole);
});

test("one node's failure does not stop the others, all are reported, and up replaces them", async (t) => {
  const { run, machines } = lab(t);
  await run('up lab compute=1');
  const { state, message } = await run('scale lab compute=4', 'capacity: 3, fail_nodes: compute002');
  assert.equal(state, 'partial');
  assert.match(message!, /compute004: sim has no more[^]*compute002: The machine has failed/);
  assert.deepEqual(await machines(), ['compute1 large', 'compute2 failed', 'compute3 large', 'login1 small']);
  await run('up lab');
  assert.deepEqual(await machines(), whole);
});

test('the next size is tried when one runs out', async (t) => {
  const { run, machines } = lab(t, 'count: 3, size: [large, medium]');
  assert.equal((await run('up lab', 'capacity: 2')).state, 'succeeded');
  assert.deepEqual(await machines(), ['compute1 large', 'compute2 large', 'compute3 medium', 'login1 small']);
});

test('lost replies are settled by looking, and double nothing', async (t) => {
  const { run, machines } = lab(t);
  assert.equal((await run('up lab', 'lose_replies: true')).state, 'succeeded');
  assert.deepEqual(await machines(), whole);
  for (const line of ['power off lab', 'destroy lab'])
    assert.equal((await run(line, 'lose_replies: true')).state, 'succeeded');
  assert.deepEqual(await machines(), []);
});

test('a failed network gets no nodes, and a cluster is forgotten only once its network has gone', async (t) => {
  const { run, machines, clusters } = lab(t);
  assert.match((await run('up lab', 'fail: network')).message!, /gateway could not be made/);
  assert.deepEqual(await machines(), []);
  await assert.rejects(run('scale lab compute=5'), /no working network/);
  assert.deepEqual([(await run('destroy lab', 'fail: network-deletion')).state, clusters()], ['failed', ['lab']]);
  assert.deepEqual([(await run('destroy lab')).state, clusters()], ['succeeded', []]);
});

test('an operation is not resumed once another has changed what is wanted', async (t) => {
  const { run } = lab(t);
  const { id } = await run('up lab', 'capacity: 2');
  await run('scale lab compute=1');
  await assert.rejects(run(`resume ${id}`), { kind: 'stale' });
});

test('a power-off that was overtaken is not resumed', async (t) => {
  const { run } = lab(t);
  await run('up lab', 'fail_nodes: compute004');
  const { id, state } = await run('power reboot lab');
  assert.equal(state, 'partial');
  await run('power off lab/login');
  await assert.rejects(run(`resume ${id}`), { kind: 'stale' });
  await assert.rejects(run('power reboot lab/login'), /cannot reboot login001: stopped/);
});
