import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { answerLine } from '../../../packages/core/src/app/answer.ts';
import { instantSession, perform } from '../../../packages/core/src/app/instant-session.ts';
import { openSession } from '../../../packages/core/src/app/session.ts';
import { hourMs } from '../../../packages/core/src/base/clock.ts';
import { VirtualClock } from '../../../packages/core/src/base/virtual-clock.ts';
import { memorySchema } from '../../../packages/core/src/features/policies/rules/memory.ts';
import { tick } from '../../../packages/core/src/features/policies/tick/tick.ts';
import { postedNotices } from '../../../packages/slackbot/src/notices/posted-notices.ts';
import { requestSchema } from '../../../packages/slackbot/src/requests/request.ts';
import { threadSchema } from '../../../packages/slackbot/src/threads/thread.ts';
import { onDisk, recordsIn } from '../../support/on-disk.ts';
import { root, Sandbox } from '../../support/sandbox.ts';

/** A copy of a store in which format 1 has a hub and its client, volumes, every policy, saved plans and a Slack bot's records. */
function sample(t: TestContext) {
  const { home } = new Sandbox(t);
  cpSync(join(root, 'test', 'fixtures', 'store-1-full'), home, { recursive: true });
  const locations = { home, namedConfig: join(home, 'muster.yaml'), usualConfigs: [] };
  const opened = openSession({ actor: 'test', runnerScript: '', locations });
  const { endsAt } = onDisk(opened.store).leases.get(onDisk(opened.store).clusters.get('lab')!.id)!;
  return instantSession(opened, new VirtualClock(endsAt));
}

const linesOf = (file: string) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

test('each file of a full store of format 1 is read with nothing left out', async (t) => {
  const session = sample(t);
  const { store } = session;
  const collections = {
    clusters: store.clusters,
    plans: store.plans,
    amendments: store.recordChanges,
    leases: store.leases,
    prices: store.quotes,
    'tick/memories': store.collection('tick', 'memories', memorySchema),
    'slack/requests': store.collection('slack', 'requests', requestSchema),
    'slack/threads': store.collection('slack', 'threads', threadSchema),
    'slack/notices': postedNotices(session),
  };
  for (const [folder, collection] of Object.entries(collections)) {
    const written = recordsIn(store.home, folder);
    assert.notEqual(written.keys().length, 0, folder);
    assert.deepEqual(await collection.getMany(), written.keys().map(written.get));
  }
  for (const file of readdirSync(join(store.home, 'journals'))) {
    const reader = store.journalReader(file.replace('.jsonl', ''));
    assert.equal((await reader.read())!.state, 'succeeded');
    assert.deepEqual(reader.entries, linesOf(join(store.home, 'journals', file)));
  }
  assert.equal(onDisk(store).ledgers.ids().length, 4);
  for (const id of onDisk(store).ledgers.ids()) {
    const written = linesOf(onDisk(store).ledgers.fileOf(id)).map(({ format: _, ...line }) => line);
    assert.deepEqual((await store.ledgers.read(id, 0)).lines, written);
  }
});

test('its spending is counted, its saved plan applies and its lease ends', async (t) => {
  const session = sample(t);
  const { store, clock } = session;
  const { report }: any = await answerLine(session, 'cost office --since 30d');
  const hours = (clock.now() - onDisk(store).clusters.get('office')!.createdAt) / hourMs;
  // A node at 0.1 an hour, its disk at 0.002, and a NAT gateway at 0.04 with its address at 0.01.
  assert.ok(Math.abs(report.json.spent.amount - 0.152 * hours) < 0.001, JSON.stringify(report.json));

  const saved = onDisk(store)
    .plans.keys()
    .find((id) => onDisk(store).plans.get(id)!.command === 'scale office desk=3');
  await perform(session, `apply ${saved}`);
  assert.equal(onDisk(store).clusters.get('office')!.wanted.length, 3);

  await tick(session);
  assert.deepEqual(onDisk(store).clusters.keys().toSorted(), ['hub', 'office']);
  assert.match(JSON.stringify(await answerLine(session, 'volume ls')), /login001-data/);
});
