import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { onlyMachines, openLab } from '../../../../../test/support/instant-lab.ts';
import { eventually } from '../../../../../test/support/sandbox.ts';
import { textOf } from '../../engine/report/report.ts';
import { nodesPerRound } from '../../model/activity.ts';
import { readActivity, watchActivity } from './index.ts';
import { openSource } from './sources/open.ts';
import { SshSource } from './sources/ssh.ts';
import { bootingNodes, judgeSilence } from './sources/silence.ts';
import { chooseTurn, turnsOf } from './turns.ts';

const pools = (count: number) =>
  `pools: {login: {count: 1, size: small, public_ip: true, groups: [slurm_master]},
    compute: {count: ${count}, size: large, groups: [slurm_worker]}}`;

test('top shows each node and pool, the reason for one that is not read, and is then partial', async (t) => {
  const lab = openLab(t, pools(4));
  await lab.run('up lab');
  const top = async (words: string) => (await lab.answer(`top ${words}`)).report;
  const { outcome, json } = await top('lab --sort cpu');
  assert.equal(outcome, 'done');
  const shares = json.nodes.map(({ metrics }) => metrics.cpu);
  assert.deepEqual(
    shares,
    shares.toSorted((a, b) => b - a),
  );
  const { workload }: any = await readActivity(lab.session, lab.record(), await lab.nodes());
  const busy = workload.nodes.filter(({ state }) => state === 'busy').map(({ node }) => node);
  for (const { name, metrics } of json.nodes) assert.equal(metrics.cpu > 0.4, busy.includes(name), name);

  lab.configure(pools(4), `${onlyMachines()}, silent_nodes: [compute002, compute003], full_nodes: [compute004]`);
  await lab.run('power off lab/compute001 --force');
  const partial = await top('lab/compute --sort disk');
  assert.equal(partial.outcome, 'partial');
  const text = partial.lines.map(textOf).join('\n');
  assert.match(text, /^compute +1\/4 .* 100% /m);
  assert.match(text, /LOGINS\ncompute004 .* 100% of 30G \/ +0\ncompute001 +stopped\ncompute002 +not read/);
  assert.match(text, /^compute\S*002-003\S*: It does not answer/m);
  assert.equal((await top('lab/compute002')).outcome, 'failed');
  assert.equal((await top('lab/compute001')).outcome, 'done');
  await assert.rejects(top('lab --sort cup'), /cannot sort by cup/);
  await assert.rejects(top('lab/nope'), /no pool or node named nope/);
});

test('a large cluster is read in turns, with its server and its unwell nodes in each', async (t) => {
  const lab = openLab(t, pools(140), `${onlyMachines()}, silent_nodes: [compute100]`);
  await lab.run('up lab');
  const round = async (also?: string[]) => {
    await lab.clock.sleep(15_000);
    const { readings, asOf } = await readActivity(lab.session, lab.record(), await lab.nodes(), also);
    return { known: readings.length, fresh: readings.filter((one) => one.asOf === asOf).map(({ node }) => node) };
  };
  const rounds = [await round(), await round(), await round(), await round()];
  assert.equal(rounds[2].known, 141);
  for (const { fresh } of rounds) assert.deepEqual([fresh.length, fresh[0]], [nodesPerRound, 'login001']);
  assert.ok(rounds[3].fresh.includes('compute100') && (await round()).fresh.includes('compute100'));
  assert.equal((await round((await lab.nodes()).map(({ name }) => name))).fresh.length, 141);
});

test('a tick with no memory comes to every node, at any period that cron keeps evenly', () => {
  const period = fc.constantFrom(1, 2, 3, 5, 10, 15, 30, 60);
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 900 }), period, fc.nat(1e7), fc.nat(40), (count, minutes, start, urgent) => {
      const nodes = Array.from({ length: count }, (_, index) => index);
      const seen = new Set<number>();
      for (let tick = 0; tick < turnsOf(count, 48); tick++) {
        const now = (start + tick * minutes) * 60_000 + 2000;
        const turn = chooseTurn(nodes, { now, readAt: () => undefined, isUrgent: (node) => node < urgent });
        assert.equal(turn.length, Math.min(count, nodesPerRound));
        for (const node of turn) seen.add(node);
      }
      assert.equal(seen.size, count);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('the feed follows running clusters, and drops one that is powered off', async (t) => {
  const lab = openLab(t, pools(2));
  await lab.run('up lab');
  let latest: any[] | undefined;
  const watching = watchActivity(lab.session).subscribe((all) => (latest = all));
  t.after(() => watching.unsubscribe());
  assert.deepEqual(latest, []);
  await eventually(() => assert.equal(latest![0].readings.length, 3));
  await lab.run('power off lab --force');
  await eventually(() => assert.deepEqual(latest, []));
  await lab.run('power on lab');
  await eventually(() => assert.equal(latest![0].workload.nodes.length, 2));
  watching.unsubscribe();
});

test('a node has setup.wait to boot after its launch, its power-on and its reboot', async (t) => {
  const lab = openLab(t, pools(3));
  const booting = async () =>
    (await lab.nodes())
      .filter(await bootingNodes(lab.session.store, lab.record(), lab.clock.now()))
      .map(({ name }) => name);
  await lab.run('up lab');
  assert.equal((await booting()).length, 4);
  await lab.run('power off lab/compute001 --force');
  await lab.clock.sleep(16 * 60_000);
  assert.deepEqual(await booting(), []);
  await lab.run('power on lab/compute001');
  await lab.run('power reboot lab/compute003 --force');
  assert.deepEqual(await booting(), ['compute001', 'compute003']);
  await lab.clock.sleep(16 * 60_000);
  assert.deepEqual(await booting(), []);
});

test('a node is silent only if the way to it is known to work', () => {
  const [one, two, three, peer] = ['a', 'b', 'c', 'd'].map((id) => ({ id, pool: 'compute', publicIp: null }));
  const isSilent = ({ node = one as any, network = 'own', readiness = undefined as any, ...more }) =>
    judgeSilence(node, {
      cluster: { template: { network: { kind: network } }, readiness },
      gateway: 'login001',
      forwards: true,
      answered: [],
      unanswered: [node],
      hasHostKey: () => false,
      isBooting: () => false,
      ...more,
    } as any).isSilent;
  assert.equal(isSilent({}), true);
  assert.equal(isSilent({ forwards: false }), false);
  assert.equal(isSilent({ isBooting: () => true }), false);

  const unanswered = [one, two, three];
  assert.equal(isSilent({ unanswered }), false);
  assert.equal(isSilent({ unanswered, answered: [peer] }), true);
  assert.equal(isSilent({ unanswered, readiness: { failure: 'its setup failed', configured: [] } }), true);
  assert.equal(isSilent({ unanswered, readiness: { failure: 'its setup failed', configured: ['a'] } }), false);

  const network = 'existing';
  assert.equal(isSilent({ network }), false);
  assert.equal(isSilent({ network, answered: [peer] }), true);
  assert.equal(isSilent({ network, hasHostKey: () => true }), true);
  assert.equal(isSilent({ network, hasHostKey: () => true, node: { ...one, publicIp: '192.0.2.1' } }), false);
});

test('with background logins off, a real cluster is unknown and its nodes are not blamed', async (t) => {
  const lab = openLab(t, pools(1));
  await lab.run('up lab');
  const cloud = { name: 'real', provider: 'aws', settings: {} };
  const cluster = { ...lab.record(), cloud, readiness: { configured: [], failure: null } };
  // With no address, nothing could be dialled even if the switch failed.
  const nodes = (await lab.nodes()).map((node) => ({ ...node, privateIp: null, publicIp: null }));
  const source = openSource(
    { ...lab.session, clouds: { open: async () => ({}) } as any },
    cluster,
    nodes,
    'background',
  );
  const [reading]: any[] = await source.read(nodes, {});
  assert.match(reading.fault.message, /MUSTER_BACKGROUND_LOGINS is off/);
  assert.equal(reading.isSilent, false);
  assert.deepEqual(await source.workload(), { fault: reading.fault });
});

test("a shared store's word alone does not have the usual kubeconfig used in the background", async (t) => {
  const lab = openLab(t, 'pools: {a: {count: 1, size: small, drain: kubernetes}}');
  await lab.run('up lab');
  const cluster = { ...lab.record(), cloud: { name: 'real', provider: 'aws', settings: {} } };
  const nodes = (await lab.nodes()).map((node) => ({ ...node, privateIp: null, publicIp: null }));
  const { MUSTER_BACKGROUND_LOGINS, KUBECONFIG } = process.env;
  t.after(() => {
    for (const [name, value] of Object.entries({ MUSTER_BACKGROUND_LOGINS, KUBECONFIG }))
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
  });
  Object.assign(process.env, { MUSTER_BACKGROUND_LOGINS: 'on', KUBECONFIG: `${lab.session.store.home}/absent` });
  const cause = async (isShared: boolean, occasion: 'asked' | 'background') => {
    const session: any = { ...lab.session, store: { isShared }, clouds: { open: async () => ({}) } };
    return ((await openSource(session, cluster, nodes, occasion).workload()) as any).fault.message;
  };
  const wasOpened = /absent does not exist/;
  assert.match(await cause(true, 'background'), wasOpened);
  lab.configure('pools: {a: {count: 1, size: small}}');
  assert.match(await cause(true, 'background'), /only if your own config says so.*templates\.lab\.pools\.a/);
  assert.match(await cause(true, 'asked'), wasOpened);
  assert.match(await cause(false, 'background'), wasOpened);

  // A cluster that cannot be reached is still reported.
  t.mock.method(SshSource.prototype, 'outage', async () => ({ kind: 'inaccessible' }));
  const shared: any = { ...lab.session, store: { isShared: true } };
  const outage = await openSource(shared, cluster, nodes, 'background').outage?.({ workload: null, readings: [] });
  assert.equal(outage?.kind, 'inaccessible');
});
