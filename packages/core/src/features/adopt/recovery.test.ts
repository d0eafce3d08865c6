import assert from 'node:assert/strict';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { onDisk } from '../../../../../test/support/on-disk.ts';
import { commands } from '../../app/commands.ts';
import { instantSession, perform } from '../../app/instant-session.ts';
import { openSession } from '../../app/session.ts';
import { VirtualClock } from '../../base/virtual-clock.ts';
import { parseCommand } from '../../engine/commands/parse.ts';
import { applyRecordChange } from '../../engine/record-change.ts';
import type { Session } from '../../engine/session.ts';
import { savePlan, startOperation } from '../../engine/start.ts';
import { Store } from '../../store/store.ts';

const clouds = 'clouds: {sim: {provider: demo}}\n';
const templates = 'templates: {lab: {cloud: sim, image: ubuntu-24.04, pools: {compute: {count: 3, size: small}}}}';

async function answer(session: Session, line: string): Promise<any> {
  const { command, input }: any = parseCommand({ program: 'muster', commands, flags: [] }, line.split(' '));
  return (await command.load())(session, input);
}

const listed = async (session: Session, line = 'ls'): Promise<any[]> =>
  (await answer(session, line)).report.json.clusters;

async function withLab(t: TestContext) {
  const home = mkdtempSync(join(tmpdir(), 'muster-test-'));
  t.after(() => rmSync(home, { recursive: true }));
  const namedConfig = join(home, 'muster.yaml');
  writeFileSync(namedConfig, clouds + templates);
  const session = instantSession(
    openSession({ actor: 'test', runnerScript: '', locations: { home, namedConfig, usualConfigs: [] } }),
    new VirtualClock(1_900_000_000_000),
  );
  const [up] = await perform(session, 'up lab');
  const { store } = session;
  return { session, store, home, namedConfig, up, record: onDisk(store).clusters.fileOf('lab') };
}

function age(file: string, days: number): void {
  const at = new Date(Date.now() - days * 86_400_000);
  utimesSync(file, at, at);
}

test('a lost record is listed, adopted with no template, and keeps the counts that the cloud has', async (t) => {
  const { session, store, namedConfig, record } = await withLab(t);
  await perform(session, 'scale lab compute=5');
  const before = onDisk(store).clusters.get('lab')!;
  rmSync(record);
  writeFileSync(namedConfig, clouds);
  const [{ name, adopted, adoptWith, nodes }] = await listed(session, 'ls lab');
  assert.deepEqual([name, adopted, adoptWith, nodes.length], ['lab', false, 'muster adopt lab --cloud sim', 5]);
  assert.deepEqual(await listed({ ...session, sees: (cluster) => cluster !== 'lab' }), []);
  await assert.rejects(perform(session, 'destroy lab'), /muster adopt lab/);

  await perform(session, 'adopt lab --cloud sim');
  const after = onDisk(store).clusters.get('lab')!;
  for (const key of ['id', 'account', 'template', 'resolution', 'wanted', 'createdAt'] as const)
    assert.deepEqual(after[key], before[key]);
  assert.deepEqual(await perform(session, 'up lab'), []);
  assert.deepEqual((await answer(session, 'adopt lab --name twin')).recordChange.changes, []);
  await perform(session, 'destroy lab');
  assert.deepEqual(await listed(session), []);
});

test('up starts no second copy: not from an empty store, a saved plan or a failed listing', async (t) => {
  const { session, store, home } = await withLab(t);
  const other = { ...session, store: new Store(join(home, 'other'), session.clock) };
  const { id } = onDisk(store).clusters.get('lab')!;
  const message = new RegExp(`muster adopt ${id} --cloud sim\` \\(3 nodes.*muster up lab --name NAME`);
  await assert.rejects(perform(other, 'up lab'), { kind: 'refused', message });

  const [saved] = (await answer(other, 'up lab --name late')).proposals;
  await savePlan(other, saved);
  await perform(session, 'up lab --name late');
  await assert.rejects(perform(other, `apply ${saved.plan.id}`), { kind: 'refused', message: /named late/ });
  await assert.rejects(startOperation(other, saved), { kind: 'refused', message: /named late/ });

  const provider = await session.clouds.open(onDisk(store).clusters.get('lab')!.cloud);
  t.mock.method(provider, 'networks').mock.mockImplementationOnce(() => Promise.reject(new Error('No answer.')));
  await assert.rejects(perform(other, 'up lab'), /could not be listed.*No answer/);
  assert.deepEqual(onDisk(other.store).clusters.keys(), []);

  await perform(other, `adopt ${id} --cloud sim`);
  assert.deepEqual(await perform(other, 'up lab'), []);
});

test('namesakes are told apart by id, and adopted under another name', async (t) => {
  const { session, store } = await withLab(t);
  const ids = [onDisk(store).clusters.get('lab')!.id];
  await perform(session, 'forget lab');
  const allowing = { ...session, allowsDuplicateNames: true };
  assert.match((await answer(allowing, 'up lab')).proposals[0].plan.notes.join(), new RegExp(`adopt ${ids[0]}`));
  await perform(allowing, 'up lab compute=1');
  ids.push(onDisk(store).clusters.get('lab')!.id);
  await perform(session, 'forget lab');
  await assert.rejects(perform(session, 'adopt lab'), ({ message }) => ids.every((id) => message.includes(id)));

  await perform(session, `adopt ${ids[0]}`);
  await assert.rejects(perform(session, 'adopt lab'), /--name NAME/);
  await perform(session, 'adopt lab --name other');
  await perform(session, 'destroy other');
  assert.deepEqual(
    (await listed(session)).map(({ id, state, nodes }) => [id, state, nodes.length]),
    [[ids[0], 'ready', 3]],
  );
});

test('a cluster of ours that starts or ends during a listing is not shown as one to adopt', async (t) => {
  const { session } = await withLab(t);
  const survey = session.clouds.survey.bind(session.clouds);
  const mock = t.mock.method(session.clouds, 'survey');
  mock.mock.mockImplementationOnce(async (cloud) => {
    await perform(session, 'up lab --name young');
    const listing = await survey(cloud);
    await perform(session, 'destroy lab');
    return listing;
  });
  assert.deepEqual(await listed(session), []);
});

test('adopt and forget are refused while the cluster is held, or once their plan is stale', async (t) => {
  const { session, store } = await withLab(t);
  const { recordChange: forgetting } = await answer(session, 'forget lab');
  const lock = await store.lockCluster('lab', { actor: 'admin', command: 'power off lab', operation: 'abc', since: 0 });
  await assert.rejects(answer(session, 'forget lab'), { kind: 'busy', message: /admin/ });
  await assert.rejects(applyRecordChange(session, forgetting), { kind: 'busy' });
  await lock.release();
  await perform(session, 'power off lab');
  await assert.rejects(applyRecordChange(session, forgetting), { kind: 'stale' });

  await perform(session, 'forget lab');
  const { recordChange: adopting } = await answer(session, 'adopt lab');
  await perform(session, 'adopt lab --name other');
  await assert.rejects(applyRecordChange(session, adopting), { kind: 'stale' });
  await perform(session, 'destroy other');
  await assert.rejects(applyRecordChange(session, adopting), { kind: 'stale' });
  assert.deepEqual(onDisk(store).clusters.keys(), []);
});

test('a damaged record points to adopt, and adopt and forget each set it aside', async (t) => {
  const { session, store, home, record } = await withLab(t);
  writeFileSync(record, 'first');
  await assert.rejects(perform(session, 'scale lab compute=1'), /damaged.*muster adopt lab/);
  await perform(session, 'adopt lab --cloud sim');
  assert.equal(onDisk(store).clusters.get('lab')!.wanted.length, 3);
  writeFileSync(record, 'second');
  await perform(session, 'forget lab');
  const kept = readdirSync(join(home, 'clusters')).map((name) => readFileSync(join(home, 'clusters', name), 'utf8'));
  assert.deepEqual([kept.toSorted(), onDisk(store).clusters.keys()], [['first', 'second'], []]);
});

test('a record of a later format is refused by adopt and forget too', async (t) => {
  const { session, record } = await withLab(t);
  writeFileSync(record, '{"format":2}');
  for (const line of ['adopt lab', 'adopt lab --name other', 'forget lab', 'destroy lab'])
    await assert.rejects(perform(session, line), /Upgrade Muster/);
  assert.equal(readFileSync(record, 'utf8'), '{"format":2}');
});

test('temporary files that a killed writer left do not pile up', async (t) => {
  const { session, store, home, record } = await withLab(t);
  const [old, young] = [1, 2].map(() => `${record}.${crypto.randomUUID()}.tmp`);
  for (const file of [old, young]) writeFileSync(file, '{');
  age(old, 1);
  await new Store(home, session.clock).clusters.put('lab', onDisk(store).clusters.get('lab')!);
  assert.deepEqual(
    readdirSync(join(home, 'clusters')).map((name) => join(home, 'clusters', name)),
    [record, young],
  );
});

test("old journals and plans are pruned, but never a running operation's or a cluster's last", async (t) => {
  const { session, store, home, up } = await withLab(t);
  const journal = (id: string) => join(home, 'journals', `${id}.jsonl`);
  for (let index = 0; index < 100; index++) cpSync(journal(up), journal(`recent${index}`));
  for (const id of ['old', 'running']) cpSync(journal(up), journal(id));
  for (const id of ['old', 'running', 'unapplied', 'saved'])
    cpSync(onDisk(store).plans.fileOf(up), onDisk(store).plans.fileOf(id));
  await store.stopRequests.put('old', { state: 'cancelled', actor: 'test' });
  for (const id of ['old', 'running', up]) age(journal(id), 31);
  for (const id of ['old', 'running', up, 'unapplied']) age(onDisk(store).plans.fileOf(id), 31);
  const { lock } = await store.claimJournal('running');
  t.after(() => lock.release());

  const [latest] = await perform(session, 'up lab --name other');
  const journals = onDisk(store).operationIds();
  assert.deepEqual(new Set(journals.filter((id) => !id.startsWith('recent'))), new Set([latest, up, 'running']));
  assert.equal(journals.length, 103);
  assert.deepEqual(new Set(onDisk(store).plans.keys()), new Set([latest, up, 'running', 'saved']));
  assert.deepEqual(onDisk(store).stopRequests.keys(), []);
});
