import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import * as fc from 'fast-check';
import { onDisk } from '../../../../../../test/support/on-disk.ts';
import { instantSession, perform } from '../../../app/instant-session.ts';
import { openSession } from '../../../app/session.ts';
import { VirtualClock } from '../../../base/virtual-clock.ts';
import { cost } from '../../../features/cost/commands/cost.ts';
import { spendingReport } from '../../../features/cost/report/spending.ts';
import { textOf } from '../../report/report.ts';
import type { Session } from '../../session.ts';
import { withSnapshot } from '../../session.ts';
import { readAccounts } from './accounts.ts';
import { noteUsage, recordUsage, spentThisMonth } from './ledger.ts';
import { Claims } from './owners.ts';
import { chargesOf } from './spending.ts';

const hour = 3_600_000;
const start = Date.UTC(2030, 2, 10);

// Only machines have a price, so that the sums can be worked out by hand.
const sim = (small = 1, more = '') =>
  `{provider: demo, prices: {small: ${small}}, other_prices: {disk_gb_month: 0, address_hour: 0, nat_hour: 0}${more}}`;
const template = (cloud: string, more = '') =>
  `{cloud: ${cloud}, image: ubuntu-24.04, login: {user: u, key: key}, network: {ssh_from: [192.0.2.0/24]}, pools: {compute: {count: 2, required: 1, size: small${more}}}}`;

async function office(t: TestContext, cloud = sim()) {
  const home = mkdtempSync(join(tmpdir(), 'muster-test-'));
  t.after(() => rmSync(home, { recursive: true }));
  const namedConfig = join(home, 'muster.yaml');
  const configure = (text: string) =>
    writeFileSync(
      namedConfig,
      `clouds: {sim: ${text}, alps: ${sim(10, ', currency: CHF')}}\n` +
        `templates: {lab: ${template('sim')}, hut: ${template('alps')}, vault: ${template('sim', ', volumes: {data: {size: 730}}')}}`,
    );
  configure(cloud);
  writeFileSync(join(home, 'key'), '');
  writeFileSync(join(home, 'key.pub'), 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI' + 'A'.repeat(43));
  const clock = new VirtualClock(start);
  const locations = { home, namedConfig, usualConfigs: [] };
  const session = instantSession(openSession({ actor: 'ada', runnerScript: '', locations }), clock);
  const ask = async (words: { name?: string; since?: string; flags?: string[] } = {}, who: Session = session) => {
    const values = new Map(words.since === undefined ? [] : [['since', words.since]]);
    const input = { args: words.name ? [words.name] : [], values, lists: new Map(), switches: new Set(words.flags) };
    const { report }: any = await cost(await withSnapshot(who), input);
    return { ...report, text: report.lines.map(textOf).join('\n') };
  };
  const record = (name = 'lab') => onDisk(session.store).clusters.get(name)!;
  const as = (actor: string, line: string) => perform({ ...session, actor }, line);
  await as('ada', 'up lab');
  const file = onDisk(session.store).ledgers.fileOf(record().id);
  return { session, clock, configure, ask, record, as, file, pass: (hours: number) => clock.sleep(hours * hour) };
}

/** Operations take some simulated seconds, which rounding hides. */
const sums = (rows: any[], key: string) => rows.map((row) => [row[key], Math.round(row.spent.amount)]);

test('nodes are put down to whoever started or powered them on, and a destroyed cluster is still counted', async (t) => {
  const { session, ask, as, pass, record, file } = await office(t);
  await pass(10);
  await as('bob', 'scale lab compute=3');
  await pass(10);
  await as('bob', 'rm lab/compute001');
  await as('ada', 'power off lab/compute002');
  await pass(10);
  await as('policy:schedule', 'power on lab');
  await pass(10);
  const written = readFileSync(file, 'utf8');
  const { json } = await ask();
  assert.deepEqual(sums(json.people, 'person'), [
    ['ada', 40],
    ['bob', 30],
    ['policy:schedule', 10],
  ]);
  assert.ok(Math.abs((await spentThisMonth(session, record())).known[0]!.amount - json.spent.amount) < 0.01);
  await as('bob', 'power reboot lab');
  assert.equal(readFileSync(file, 'utf8'), written, 'nothing that is billed has changed');

  await as('bob', 'destroy lab');
  await pass(100);
  await as('ada', 'up lab compute=1');
  await as('ada', 'up hut');
  await pass(5);
  const named = await ask({ name: 'lab' });
  assert.deepEqual(sums(named.json.clusters, 'ending'), [
    ['destroyed', 80],
    [null, 5],
  ]);
  assert.deepEqual(sums((await ask({ name: 'lab', since: '2h' })).json.clusters, 'ending'), [[null, 2]]);

  const all = await ask();
  assert.deepEqual([all.json.spent.amount, all.json.spent.known.length], [null, 2]);
  assert.match(all.text, /^Estimated .*: 100 CHF \+ 85\.\d\d USD\n\nCHF per 3 hours\n[^]*\nUSD per 3 hours\n/);
  assert.ok(all.text.split('\n').every((line: string) => line.length <= 80));
  const blind = { ...session, sees: (name: string) => name === 'hut' };
  assert.doesNotMatch(JSON.stringify(await ask({}, blind)), /lab|USD|bob/);
  await assert.rejects(ask({ name: 'lab' }, blind), /no cluster named lab/);
  await assert.rejects(ask({ name: 'lap' }), /Did you mean lab/);
});

test('a new price does not rewrite the past, and a cloud that cannot be listed is counted as last seen', async (t) => {
  const { ask, pass, configure } = await office(t);
  await pass(10);
  configure(sim(100));
  assert.equal(Math.round((await ask()).json.spent.amount), 20);
  await pass(1);
  configure(sim(100, ', fail: listing'));
  const { json, warnings, outcome } = await ask();
  assert.deepEqual([Math.round(json.spent.amount), outcome], [220, 'done']);
  assert.match(warnings.join(), /^lab: estimated from the last known state, because sim could not be listed/);
});

test('volumes, a builder and the nodes of a partial launch count with no listing but the runners’ own', async (t) => {
  const cloud = sim(1, ', fail_nodes: [compute003]').replace('disk_gb_month: 0', 'disk_gb_month: 1');
  const { session, as, pass, record } = await office(t, cloud);
  await as('ada', 'up vault compute=1');
  await as('bob', 'scale vault compute=3');
  const held = async () => (await session.store.ledgers.read(record('vault').id)).lines[0]!.holdings;
  const volumes = async () =>
    (await held()).filter(({ from }) => from === 'volumes').map(({ actor, pool, count }) => [actor, pool, count]);
  assert.deepEqual(await volumes(), [
    ['ada', 'compute', 1],
    ['bob', 'compute', 1],
  ]);
  await as('bob', 'power off vault/compute001');
  assert.equal((await volumes()).length, 2);

  await as('eve', 'image build base --template lab');
  await pass(1);
  const period = { since: start, until: session.clock.now() };
  const [builder] = (await readAccounts(await withSnapshot(session), [], (name) => name.startsWith('image-'), period))
    .accounts;
  assert.equal(builder?.ending?.event, 'destroyed');
  assert.ok(chargesOf(builder, () => null).some(({ person, nodes }) => person === 'eve' && nodes === 1));
});

test('a forgotten cluster stops accruing, and an adopted one is counted from when it was seen', async (t) => {
  const { session, ask, as, pass, file } = await office(t);
  await pass(10);
  await as('ada', 'forget lab');
  await pass(50);
  assert.match((await ask()).text, /: 20\.\d\d USD[^]*lab is not counted since it was forgotten/);
  await as('bob', 'adopt lab --cloud sim');
  await pass(5);
  assert.match((await ask()).text, /: 30\.\d\d USD[^]*lab is counted again from when it was adopted/);

  rmSync(file);
  assert.match((await ask()).text, /lab is counted from when it was first seen, 2030-03-12 17:0/);
  await pass(5);
  writeFileSync(onDisk(session.store).clusters.fileOf('lab'), '{');
  assert.deepEqual(sums((await ask()).json.clusters, 'ending'), [[null, 10]]);
  await as('ada', 'forget lab');
  await pass(50);
  assert.deepEqual(sums((await ask()).json.clusters, 'ending'), [['forgotten', 10]]);
});

test('what a runner did not live to see is its actor’s from the start, and an old listing changes nothing', async (t) => {
  const { session, clock, ask, as, pass, record, file } = await office(t);
  const [before, listedAt, written] = [record(), clock.now(), readFileSync(file)];
  const old = await session.clouds.inventory(before);
  await as('bob', 'scale lab compute=5');
  const newer = readFileSync(file, 'utf8');
  await noteUsage(session, before, old, clock.now());
  await noteUsage(session, record(), old, listedAt);
  await session.store.ledgers.append(before.id, (await session.store.ledgers.read(before.id)).lines, written.length);
  assert.equal(readFileSync(file, 'utf8'), newer);

  writeFileSync(file, written);
  await pass(10);
  assert.deepEqual(sums((await ask()).json.people, 'person'), [
    ['ada', 20],
    ['bob', 30],
  ]);

  await noteUsage(session, record(), { machines: [], networks: [] }, clock.now());
  await ask();
  await pass(10);
  assert.deepEqual(
    sums((await ask()).json.people, 'person'),
    [
      ['ada', 40],
      ['bob', 60],
    ],
    'a blank listing loses no owner',
  );
});

test('a torn, damaged, unwritable or later ledger, or a clock that steps back, fails nothing else', async (t) => {
  const { session, clock, ask, as, pass, record, file } = await office(t);
  await pass(10);
  appendFileSync(file, `${'\0'.repeat(20_000)}\nnull\n{"format":1,"at":`);
  await as('bob', 'scale lab compute=3');
  await pass(10);
  const { json, warnings } = await ask();
  assert.equal(Math.round(json.spent.amount), 50);
  assert.match(warnings.join(), /^lab: 3 lines of .* could not be read/);

  renameSync(file, `${file}.kept`);
  mkdirSync(file);
  const [id] = await as('bob', 'scale lab compute=4');
  assert.equal(onDisk(session.store).operation(id!)?.state, 'succeeded');
  assert.equal((await ask()).json.spent.amount, null);
  rmSync(file, { recursive: true });
  renameSync(`${file}.kept`, file);
  await ask();

  const nothing = { machines: [], networks: [] };
  const early = { ...session, clock: new VirtualClock(clock.now() - 5 * hour) };
  await noteUsage(early, record(), nothing, early.clock.now());
  await pass(10);
  assert.equal(Math.round((await spentThisMonth(session, record())).known[0]!.amount), 50);

  appendFileSync(file, '{"format":2}\n');
  const later = readFileSync(file, 'utf8');
  await as('bob', 'scale lab compute=1');
  assert.equal(readFileSync(file, 'utf8'), later);
  assert.match((await ask()).warnings.join(), /Upgrade Muster/);
  assert.deepEqual(await spentThisMonth(session, record()), { known: [], unknown: ['past spending'] });
});

test('a line from a clock that was ahead does not keep later machines out of the count', async (t) => {
  const { session, clock, as, pass, record } = await office(t);
  const inventory = await session.clouds.inventory(record());
  const ahead = { ...session, clock: new VirtualClock(clock.now() + 20 * hour) };
  await noteUsage(ahead, record(), { ...inventory, machines: inventory.machines.slice(1) }, ahead.clock.now());
  await as('bob', 'scale lab compute=5');
  await pass(10);
  assert.equal(Math.round((await spentThisMonth(session, record())).known[0]!.amount), 50);
});

test('this month’s spending reads neither earlier months nor, a second time, the most of this one', async (t) => {
  const { session, clock, record, file } = await office(t);
  const [line] = (await session.store.ledgers.read(record().id)).lines;
  // No reader gets past this.
  const wall = '{"format":2}\n';
  const unpriced = line!.holdings.map((holding) => ({ ...holding, price: null }));
  const april = Array.from({ length: 200 }, (_, index) => {
    const usage = {
      format: 1,
      ...line,
      at: Date.UTC(2030, 3, 2, index),
      ...(index % 2 === 0 && { holdings: unpriced }),
    };
    return `${JSON.stringify(usage)}\n`;
  });
  writeFileSync(file, wall + readFileSync(file, 'utf8') + april.join(''));
  await clock.sleep(Date.UTC(2030, 3, 11) - clock.now());
  const spent = async (cluster = record()) => (await spentThisMonth(session, cluster)).known[0]?.amount;
  assert.equal(await spent(), 480);
  writeFileSync(file, wall + april.at(-1));
  await clock.sleep(hour);
  assert.equal(await spent(), 482);
  const dearer: any = structuredClone(record());
  dearer.cloud.prices.machines.small = 2;
  assert.equal(await spent(dearer), 682);
});

test('a name never becomes a formula in CSV', async (t) => {
  const { ask, as, pass } = await office(t);
  const names = ['=1+1', '+1', '-1', '@a', '\t=2', '\r=3', 'a,"b"\nc'];
  for (const name of names) await as(name, 'scale lab compute=+1');
  await pass(1);
  const rows = (await ask({ flags: ['csv'] })).verbatim.split('\r\n');
  assert.equal(rows[0], 'day,cluster,cluster_id,cloud,pool,person,node_hours,estimate,currency,unpriced');
  const people = rows.flatMap(
    (row: string) => /^2030-03-10,lab,.{36},sim,compute,(.*),[\d.]+,[\d.]+,USD,$/.exec(row)?.[1] ?? [],
  );
  assert.deepEqual(new Set(people), new Set(["'=1+1", "'+1", "'-1", "'@a", "'=2", '?=3', '"a,""b"" c"', 'ada']));
  await assert.rejects(ask({ flags: ['csv', 'json'] }), { kind: 'usage' });
});

test('the sums by cluster, pool, person and day agree with a count made hour by hour', async (t) => {
  const { session, record } = await office(t);
  const move = fc.record({
    what: fc.constantFrom('launch', 'launch', 'on', 'off', 'remove', 'price'),
    name: fc.constantFrom('a', 'b'),
    pool: fc.constantFrom('cpu', 'gpu'),
    number: fc.integer({ min: 1, max: 3 }),
    actor: fc.constantFrom('ada', 'bob', 'policy:autoscale'),
    price: fc.constantFrom(null, 1, 3),
    hours: fc.nat(9),
  });
  // The demo cloud prices everything, and this one only what its config does.
  const cloudAt = (price: number | null): any => ({
    name: 'alps',
    provider: 'cloudscale',
    settings: {},
    prices: {
      currency: 'CHF',
      machines: price === null ? {} : { m: price },
      disks: { default: 0 },
      address: 0,
      nat: 0,
    },
  });
  const lab = record();
  const check = fc.asyncProperty(
    fc.array(move, { minLength: 5, maxLength: 25 }),
    fc.nat(30),
    async (moves, skipped) => {
      const ids: Record<string, string> = { a: crypto.randomUUID(), b: crypto.randomUUID() };
      const nodes = new Map<string, any>();
      const expected = new Map<string, number>();
      const since = start + skipped * hour;
      let [now, price]: [number, number | null] = [start, null];
      const clusterOf = (name: string) => ({ ...lab, id: ids[name]!, name, cloud: cloudAt(price), wanted: [] });
      const store: any = { ledgers: session.store.ledgers, quotes: session.store.quotes, clusters: { get: clusterOf } };
      // What has no price in its time takes today's, which is 7.
      const pinned: Record<string, number | null> = {};
      for (const { what, name, pool, number, actor, hours, ...rest } of moves) {
        const id = `${name} ${pool} ${number}`;
        const [node, claims] = [nodes.get(id), new Claims([], actor)];
        const intend = (call: any) => claims.hear({ type: 'intent', token: '', call });
        if (what === 'price') price = rest.price ?? price;
        if (what === 'remove') nodes.delete(id);
        if (what === 'off' && node) node.state = 'stopped';
        if (what === 'on' && node?.state === 'stopped') {
          intend({ action: 'on', ids: [id] });
          Object.assign(node, { state: 'running', actor });
        }
        if (what === 'launch' && !node) {
          intend({ action: 'launch', batch: { pool, numbers: [number] } });
          const plain = { type: 'm', zone: null, publicIp: null, state: 'running' };
          nodes.set(id, { ...plain, id, clusterId: ids[name], cluster: name, pool, number, actor, createdAt: now });
        }
        await recordUsage(
          { store, clock: new VirtualClock(now) },
          clusterOf(name),
          { machines: [...nodes.values()] },
          claims,
        );
        pinned[name] = price;
        for (let left = hours; left > 0; left--, now += hour) {
          // This cloud bills a machine that is off.
          for (const { cluster, pool, actor } of now >= since ? nodes.values() : []) {
            for (const key of ['all', cluster, `${cluster}/${pool}`, actor, new Date(now).toISOString().slice(0, 10)])
              expected.set(key, (expected.get(key) ?? 0) + (pinned[cluster] ?? 7));
          }
        }
      }
      const period = { since: Math.min(since, now), until: now };
      const records = Object.keys(pinned).map(clusterOf);
      const { accounts } = await readAccounts(await withSnapshot(session), records, (name) => name !== 'lab', period);
      for (const { id } of records) rmSync(onDisk(session.store).ledgers.fileOf(id));
      const today = () => ({ amount: 7, currency: 'CHF', asOf: null });
      const json: any = spendingReport(
        accounts.flatMap((account) => chargesOf(account, today)),
        period,
      ).json;
      const rows = [json, ...json.clusters, ...json.pools, ...json.people, ...json.days].filter(
        ({ spent }) => spent.amount !== 0,
      );
      const keyOf = (row: any) =>
        row.pool ? `${row.cluster}/${row.pool}` : (row.name ?? row.person ?? row.day ?? 'all');
      assert.deepEqual(new Map(rows.map((row) => [keyOf(row), row.spent.amount])), expected);
    },
  );
  await fc.assert(check, { seed: 12, numRuns: 40 });
});

test('what has no price is unknown and never 0, until a price is written', async (t) => {
  const { session, record, pass } = await office(t);
  const bare: any = {
    ...record(),
    id: crypto.randomUUID(),
    name: 'far',
    cloud: { name: 'far', provider: 'cloudscale', settings: {} },
  };
  await session.store.clusters.put('far', bare);
  const machines = (await session.clouds.inventory(record())).machines.map((machine) => ({
    ...machine,
    clusterId: bare.id,
  }));
  await noteUsage(session, bare, { machines, networks: [] }, session.clock.now());
  await pass(10);
  assert.deepEqual(await spentThisMonth(session, bare), { known: [], unknown: ['sim.small', 'disks'] });
  const prices = { currency: 'EUR', machines: { small: 2 }, disks: {}, address: null, nat: null };
  assert.deepEqual(await spentThisMonth(session, { ...bare, cloud: { ...bare.cloud, prices } }), {
    known: [{ amount: 40, currency: 'EUR' }],
    unknown: ['disks'],
  });
});
