import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { blueprintIn, withBlueprint } from './recovery-metadata.ts';

function cluster(details: string): any {
  const network = { kind: 'existing', ids: ['subnet-1'], sshFrom: [] };
  const template = { name: 'lab', cloud: 'ireland', login: null, network, pools: [] };
  const resolution = { pools: [], details };
  return { id: randomUUID(), template, resolution, publicKey: null, createdAt: 0, createdBy: 'test' };
}

test('a blueprint that would not fit in a template is left out', () => {
  const body = withBlueprint({ Resources: {} }, cluster(randomBytes(40_000).toString('base64')));
  assert.deepEqual([body, blueprintIn(body, 'stack')], ['{"Resources":{}}', null]);
});

test('a blueprint that was mangled is none, and one of a later format is refused', () => {
  const sound = cluster('details');
  const body = withBlueprint({}, sound);
  assert.deepEqual(blueprintIn(body, 'stack'), sound);
  assert.equal(blueprintIn(body.replace('"Blueprint":"', '"Blueprint":"AAAA'), 'stack'), null);
  assert.throws(() => blueprintIn(body.replace('"Format":1', '"Format":2'), 'stack'), /Upgrade Muster/);
});
