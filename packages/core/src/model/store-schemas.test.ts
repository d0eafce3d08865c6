import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { registry } from '../app/registry.ts';
import { composeSchemas } from './store-schemas.ts';

const fixture = new URL('../../../../test/fixtures/store-1-full/', import.meta.url);
const read = (file: string) => JSON.parse(readFileSync(new URL(file, fixture), 'utf8')).data;

const whole = await registry.schemas();
const bare = composeSchemas([]);
const [hub, linking] = [read('clusters/hub.json'), read('plans/dt3fqt.json')];

test('a build with no feature reads every record and plan with nothing left out', () => {
  const folders = { clusters: bare.cluster, plans: bare.plan, amendments: bare.recordChange };
  for (const [folder, schema] of Object.entries(folders))
    for (const file of readdirSync(new URL(folder, fixture)))
      assert.deepEqual(schema.parse(read(`${folder}/${file}`)), read(`${folder}/${file}`));
  const image = { key: 'k', name: 'worker', baked: [] };
  assert.deepEqual(bare.plan.parse({ ...linking, image }).image, image);
});

test("a feature's fields and steps are checked by a build that has it", () => {
  const cluster = { ...hub, vpn: { guests: 'none' } };
  assert.equal(whole.plan.safeParse(linking).success, true);
  assert.equal(whole.cluster.safeParse(cluster).success, false);
  assert.equal(whole.recordChange.safeParse({ ...read('amendments/r36df9.json'), after: cluster }).success, false);
  for (const damage of [{ cluster }, { image: 'worker' }, { stages: [[{ kind: 'link' }]] }, { stages: [[{}]] }])
    assert.equal(whole.plan.safeParse({ ...linking, ...damage }).success, false, JSON.stringify(damage));
});

test("a record's fields keep the order on which the digests in saved plans rest", () => {
  const { createdAt, createdBy, lastOperation, ...first } = hub;
  const record = { ...first, commandedAt: {}, createdAt, createdBy, lastOperation };
  const reversed = Object.fromEntries(Object.entries(record).toReversed());
  assert.deepEqual(Object.keys(whole.cluster.parse(reversed)), Object.keys(record));
});
