import assert from 'node:assert/strict';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test, type TestContext } from 'node:test';
import { MusterError } from '../../../packages/core/src/base/errors.ts';
import type { ZoneRequest } from '../../../packages/core/src/cloud/zoning.ts';
import { demoRig } from '../../contract/providers/faults/demo-rig.ts';
import { scarcePool } from '../../contract/providers/faults/scarce-pool.ts';
import { openLab } from '../../support/instant-lab.ts';

scarcePool(demoRig({ after }));

const pools = (compute: string) => `pools: {compute: {size: large, ${compute}}}`;

function aLab(t: TestContext, compute: string, cloud = '') {
  const lab = openLab(t, pools(compute), cloud);
  return {
    ...lab,
    edit: (keys: string, settings = '') => lab.configure(pools(keys), settings),
    /** The last letter of each node's zone. */
    zones: async () => (await lab.nodes()).map(({ zone }) => zone?.at(-1) ?? '-').join(''),
    /** What a command asks of the cloud, in order. */
    async calls(line: string) {
      const entries = await lab.session.store.entriesOf((await lab.run(line))[0]);
      const calls = entries.flatMap((entry) => (entry.type === 'intent' ? entry.call : []));
      return calls.map((call) => (call.action === 'launch' ? (call.batch.zone ?? 'home') : call.action));
    },
  };
}

async function failOpening(
  t: TestContext,
  { session }: ReturnType<typeof aLab>,
  faultOf: (request: ZoneRequest) => MusterError['kind'] | false,
): Promise<void> {
  const provider = await session.clouds.open({ name: 'sim', provider: 'demo', settings: {} });
  const zoning = await provider.zoning!();
  const open: typeof zoning.open = async (cluster, request, watch) => {
    const kind = faultOf(request);
    if (kind) throw new MusterError(kind, 'No room.');
    return zoning.open(cluster, request, watch);
  };
  t.mock.method(Object.getPrototypeOf(provider), 'zoning', async () => ({ ...zoning, open }));
}

test('an empty pool moves whole to a zone with room, and a pool with machines stays', async (t) => {
  const lab = aLab(t, 'count: 2', 'capacities: {sim-1a: 0, sim-1b: 3}');
  assert.match(
    (await lab.outcome('up lab')).message!,
    /2 on-demand sim.large in sim-1b\. The pool has moved to sim-1b/,
  );
  const { message } = await lab.outcome('scale lab compute=4');
  assert.match(message!, /With one more `size` or `zones: any`, the pool would have more to try/);
  assert.equal(await lab.zones(), 'bbb-');
  lab.edit('count: 2');
  assert.deepEqual(await lab.calls('scale lab compute=4'), ['home']);
  assert.equal(await lab.zones(), 'bbbb');
});

test('a pool with a zone or with volumes does not move, and one that gets nothing keeps its home', async (t) => {
  for (const [keys, full] of [
    ['zone: sim-1a', 'sim-1a'],
    ['volumes: {data: {size: 1}}', 'sim-1a'],
    ['', 'sim.large'],
  ]) {
    const lab = aLab(t, `count: 1, ${keys}`, `capacities: {${full}: 0}`);
    const up = await lab.outcome('up lab');
    assert.equal(await lab.zones(), '-');
    lab.edit(`count: 1, ${keys}`);
    await lab.run(`resume ${up.id}`);
    assert.equal(await lab.zones(), 'a');
  }
});

test('launches that are dropped later move an empty pool, and never split one', async (t) => {
  for (const [room, zones] of [
    [0, 'bbb'],
    [1, 'a--'],
  ] as const) {
    const lab = aLab(t, 'count: 3', `drop_launches: true, capacities: {sim-1a: ${room}}`);
    await lab.run('up lab');
    assert.equal(await lab.zones(), zones);
  }
});

test('a pool does not move while a lost reply may hide a machine', async (t) => {
  const lab = aLab(t, 'count: 2', 'lose_replies: true, capacities: {sim-1a: 0}');
  assert.ok(!(await lab.calls('up lab')).includes('sim-1b'));
});

test('pools that move side by side all keep their zones', async (t) => {
  const three = 'pools: {a: {count: 1, size: small}, b: {count: 1, size: medium}, c: {count: 1, size: large}}';
  const lab = openLab(t, three, 'capacities: {sim-1a: 0, sim-1b sim.large: 0}');
  assert.equal((await lab.outcome('up lab')).state, 'succeeded');
  const zoning = await (await lab.session.clouds.open(lab.record().cloud)).zoning!();
  assert.deepEqual(
    ['a', 'b', 'c'].map((pool) => zoning.homeOf(lab.record(), pool)),
    ['sim-1b', 'sim-1b', 'sim-1c'],
  );
});

test('a first choice that works asks nothing of other zones, nor does a quota', async (t) => {
  const lab = aLab(t, 'count: 1, zones: any', 'quota: 1');
  const provider = await lab.session.clouds.open({ name: 'sim', provider: 'demo', settings: {} });
  const zoning = await provider.zoning!();
  const offers = t.mock.fn(zoning.offers.bind(zoning));
  t.mock.method(Object.getPrototypeOf(provider), 'zoning', async () => ({ ...zoning, offers }));
  assert.deepEqual(await lab.calls('up lab'), ['prepare', 'home']);
  process.env.MUSTER_PREFLIGHT = 'off';
  t.after(() => delete process.env.MUSTER_PREFLIGHT);
  assert.deepEqual(await lab.calls('scale lab compute=2'), ['home']);
  assert.equal(offers.mock.callCount(), 0);
});

test('a zone that cannot be opened is passed over, with a warning', async (t) => {
  const lab = aLab(t, 'count: 2, zones: any', 'capacities: {sim-1a: 1}');
  await failOpening(t, lab, ({ zone }) => zone === 'sim-1b' && 'capacity');
  const { state, warnings } = await lab.outcome('up lab');
  assert.deepEqual([state, await lab.zones()], ['succeeded', 'ac']);
  assert.match(JSON.stringify(warnings), /compute cannot use the zone sim-1b\. No room/);
});

test('what was full is tried last for five minutes, by any cluster, unless the memory is spoilt', async (t) => {
  const keys = 'count: 1, zones: [sim-1a, sim-1b]';
  const lab = aLab(t, keys, 'capacities: {sim-1a: 0}');
  const first = async (line: string) => (await lab.calls(line)).find((call) => /^(home|sim)/.test(call));
  assert.equal(await first('up lab'), 'home');
  assert.equal(await first('up lab --name two'), 'sim-1b');
  await lab.clock.sleep(300_000);
  assert.equal(await first('scale lab compute=2'), 'home');

  lab.edit(keys, 'capacities: {sim-1b: 0}');
  assert.deepEqual(await lab.calls('scale lab compute=3'), ['update', 'sim-1b', 'home']);

  lab.edit(keys, 'capacities: {sim-1a: 0}');
  const folder = join(lab.session.store.home, 'capacity');
  for (const name of readdirSync(folder)) writeFileSync(join(folder, name), '{"spot');
  assert.equal(await first('scale lab compute=4'), 'home');
  assert.equal(await first('scale lab compute=5'), 'sim-1b');
  rmSync(folder, { recursive: true });
  writeFileSync(folder, '');
  assert.equal((await lab.outcome('scale lab compute=6')).state, 'succeeded');
  assert.equal(await lab.zones(), 'bbabbb');
});

test('a reservation comes first, and alone it never spends on another market', async (t) => {
  const limits = 'capacities: {res-1: 1, spot: 1}';
  const lab = aLab(t, 'count: 3, reservation: res-1', limits);
  assert.match((await lab.outcome('up lab')).message!, /2 of 3 compute[^]*`spot: prefer`/);
  lab.edit('count: 3, reservation: res-1, spot: prefer', limits);
  assert.match(await lab.said('up lab --update'), /spot: false -> prefer/);
  assert.match(await lab.said('scale lab compute=4'), /reserved/);
  await lab.run('up lab --update');
  await lab.run('up lab');
  assert.deepEqual(
    (await lab.nodes()).map(({ market, outdated }) => [market, ...outdated].join()),
    ['reserved', 'spot', 'on-demand'],
  );
});

test("in a pool that spreads, a volume is made in its node's zone, and the node comes back to it", async (t) => {
  const keys = 'count: 2, zones: any, volumes: {data: {size: 1}}';
  const lab = aLab(t, keys, 'capacities: {sim-1a: 1}');
  await lab.run('up lab');
  const volumes = async () => (await lab.session.clouds.inventory(lab.record())).volumes!;
  const before = await volumes();
  assert.deepEqual(before.map(({ name, zone }) => `${name} ${zone}`).toSorted(), [
    'compute001-data sim-1a',
    'compute002-data sim-1b',
  ]);
  for (const lines of [
    ['rebuild lab/compute'],
    ['scale lab compute=1', 'scale lab compute=2'],
    ['destroy lab', 'up lab'],
  ]) {
    lab.edit(keys);
    await lab.clock.sleep(600_000);
    for (const line of lines) assert.equal((await lab.outcome(line)).state, 'succeeded');
    assert.equal(await lab.zones(), 'ab');
    assert.deepEqual(
      (await volumes()).map(({ key, state }) => key + state),
      before.map(({ key }) => `${key}attached`),
    );
  }
  await lab.run('scale lab compute=1');
  lab.edit(keys, 'capacities: {sim-1b: 0}');
  assert.match((await lab.outcome('scale lab compute=2')).message!, /stays in the zone of its address or volume/);
  lab.edit(keys.replace('any', '[sim-1c]'));
  await assert.rejects(lab.plan('up lab --update'), /compute002-data is in the zone sim-1b/);
});

test('a resumed launch puts a node that was lost meanwhile where its volume is', async (t) => {
  const keys = 'count: 2, required: 1, zones: [sim-1a, sim-1b], volumes: {data: {size: 1}}';
  const lab = aLab(t, keys, 'capacities: {sim-1a: 0, sim-1b: 1}');
  const { id, state } = await lab.outcome('up lab');
  assert.deepEqual([state, await lab.zones()], ['partial', 'b-']);
  await (await lab.session.clouds.open(lab.record().cloud)).remove(lab.record(), [(await lab.node('compute001')).id!]);
  lab.edit(keys);
  await lab.clock.sleep(600_000);
  await lab.run(`resume ${id}`);
  assert.equal(await lab.zones(), 'ba');
});

test('a lost node gets a blank scratch volume if its old one is in a zone that the pool has left', async (t) => {
  const keys = (zone: string) => `count: 1, zones: [${zone}], volumes: {work: {size: 1, scratch: true}}`;
  const lab = aLab(t, keys('sim-1a'));
  await lab.run('up lab');
  lab.edit(keys('sim-1b'));
  await lab.run('up lab --update');
  await (await lab.session.clouds.open(lab.record().cloud)).remove(lab.record(), [(await lab.node('compute001')).id!]);
  await lab.clock.sleep(600_000);
  assert.match(await lab.said('up lab'), /Erases: .*scratch volume.* compute001-work/);
  assert.equal((await lab.outcome('up lab')).state, 'succeeded');
  const { volumes } = await lab.session.clouds.inventory(lab.record());
  assert.deepEqual(
    [await lab.zones(), ...volumes!.map(({ zone, state }) => `${zone} ${state}`)],
    ['b', 'sim-1b attached'],
  );
});

test('nodes outside an edited `zones` are outdated, and a rebuild moves only those', async (t) => {
  const lab = aLab(t, 'count: 2, zones: [sim-1a, sim-1b]', 'capacities: {sim-1a: 1}');
  assert.match(await lab.said('up lab'), /in sim-1a then sim-1b/);
  await lab.run('up lab');
  lab.edit('count: 2, zones: [sim-1c, sim-1b]');
  assert.match(await lab.said('up lab --update'), /zones: sim-1a, sim-1b -> sim-1c, sim-1b[^]*old zones: compute001\./);
  await lab.run('up lab --update');
  assert.match(await lab.said('rebuild lab/compute'), /at the same addresses but for compute001/);
  await lab.run('rebuild lab/compute');
  assert.equal(await lab.zones(), 'cb');
  assert.deepEqual(
    (await lab.nodes()).flatMap(({ outdated }) => outdated),
    [],
  );

  await lab.run('volume create lab/keep --size 1 --node compute001');
  lab.edit('count: 2, zones: [sim-1b]');
  await lab.run('up lab --update');
  await assert.rejects(lab.plan('rebuild lab/compute'), /would move compute001 to another zone/);
});

test('a pool with `fabric` goes to an edited zone only as a whole', async (t) => {
  const lab = aLab(t, 'count: 2, fabric: true');
  await lab.run('up lab');
  lab.edit('count: 2, fabric: true, zones: [sim-1b]');
  await lab.run('up lab --update');
  await assert.rejects(lab.plan('rebuild lab/compute'), /rebuild lab\/compute --batch 2/);
  await lab.run('rebuild lab/compute --batch 2');
  assert.equal(await lab.zones(), 'bb');
});

test('a pool whose move was not recorded stays with its machines, unless their zone is out of reach for good', async (t) => {
  const lab = aLab(t, 'count: 1', 'capacities: {sim-1a: 0}');
  let fault = (isMove: boolean): MusterError['kind'] | false => isMove && 'unavailable';
  await failOpening(t, lab, ({ isMove }) => fault(isMove));
  assert.match(JSON.stringify((await lab.outcome('up lab')).warnings), /in sim-1b now, but that could not be recorded/);
  lab.edit('count: 1');
  await lab.run('scale lab compute=2');
  fault = () => 'unavailable';
  await lab.run('scale lab compute=3');
  assert.equal(await lab.zones(), 'bb-');
  fault = () => 'invalid';
  await lab.run('scale lab compute=3');
  assert.equal(await lab.zones(), 'bba');
});

test('a failure advises only what would help that node', async (t) => {
  const said = async (lab: ReturnType<typeof aLab>, line: string) => (await lab.outcome(line)).message!;
  const reserved = aLab(t, 'count: 2, reservation: ours', 'capacities: {ours: 1}');
  assert.match(await said(reserved, 'up lab'), /`capacities`\. With `spot: prefer`, the pool/);

  const lab = aLab(t, 'count: 2');
  await lab.run('up lab');
  lab.edit('count: 2', 'capacities: {sim-1a: 0}');
  assert.match(await said(lab, 'rebuild lab/compute001'), /stays in the zone of .* With one more `size`, the pool/);

  await lab.run('power off lab/compute002');
  const provider = await lab.session.clouds.open(lab.record().cloud);
  const full = { status: 'rejected', fault: { kind: 'capacity', message: 'No room.' } };
  t.mock.method(Object.getPrototypeOf(provider), 'power', async () => [full]);
  assert.match(await said(lab, 'power on lab/compute002'), /No room\. A stopped node keeps its zone and its size/);
});
