import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { onDisk } from '../../../../test/support/on-disk.ts';
import { instantSession, perform } from '../app/instant-session.ts';
import { openSession } from '../app/session.ts';
import { VirtualClock } from '../base/virtual-clock.ts';
import { planDestroy } from '../features/clusters/plan/destroy.ts';
import { propose } from './plan/propose.ts';
import { withSnapshot } from './session.ts';
import { startOperation } from './start.ts';

async function lab(t: TestContext) {
  const home = mkdtempSync(join(tmpdir(), 'muster-test-'));
  t.after(() => rmSync(home, { recursive: true }));
  const file = join(home, 'muster.yaml');
  writeFileSync(
    file,
    '{clouds: {sim: {provider: demo}}, templates: {lab: {cloud: sim, image: i, pools: {compute: {count: 3, size: small}}}}}',
  );
  const locations = { home, namedConfig: file, usualConfigs: [] };
  const session = instantSession(openSession({ actor: 'test', runnerScript: '', locations }), new VirtualClock(1e12));
  await perform(session, 'up lab');
  const cluster = onDisk(session.store).clusters.get('lab')!;
  const provider = await session.clouds.open(cluster.cloud);
  const machines = await provider.machines(cluster);
  const planDestruction = async () => propose(await withSnapshot(session), cluster, 'destroy lab', planDestroy);
  return { session, cluster, provider, machines, planDestruction };
}

test('a change that is confirmed at once lists the cluster once before its first call', async (t) => {
  const { session, provider } = await lab(t);
  const listings = t.mock.method(provider, 'machines');
  const power = provider.power.bind(provider);
  const before: number[] = [];
  provider.power = (...words) => (before.push(listings.mock.callCount()), power(...words));
  await perform(session, 'power off lab');
  assert.deepEqual(before, [1]);
});

test('a plan that has waited for a second is checked against the cloud', async (t) => {
  const { session, cluster, provider, machines, planDestruction } = await lab(t);
  const proposal = await planDestruction();
  await provider.remove(cluster, [machines[0]!.id]);
  await session.clock.sleep(1000);
  await assert.rejects(startOperation(session, proposal), { kind: 'stale' });
});

test('a plan is checked against the cloud if an operation has run since, however briefly', async (t) => {
  const { session, planDestruction } = await lab(t);
  const { recent, ...proposal } = await planDestruction();
  await perform(session, 'power off lab');
  const young = { ...recent!, endedAt: session.clock.now() };
  await assert.rejects(startOperation(session, { ...proposal, recent: young }), { kind: 'stale' });
});

test('a listing that lacks a node is not relied on twice', async (t) => {
  const { session, provider, machines, planDestruction } = await lab(t);
  t.mock.method(provider, 'machines', async () => machines.slice(1), { times: 1 });
  await assert.rejects(startOperation(session, await planDestruction()), { kind: 'stale' });
});
