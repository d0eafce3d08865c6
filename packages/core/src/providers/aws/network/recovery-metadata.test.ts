import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { recoveryMetadataIn, withRecoveryMetadata } from './recovery-metadata.ts';

function cluster(details: string): any {
  const network = { kind: 'existing', ids: ['subnet-1'], sshFrom: [] };
  const template = { name: 'lab', cloud: 'ireland', login: null, network, pools: [] };
  const resolution = { pools: [], details };
  return { id: randomUUID(), template, resolution, publicKey: null, createdAt: 0, createdBy: 'test' };
}

test('a blueprint that would not fit in a template is left out', () => {
  const body = withRecoveryMetadata({ Resources: {} }, cluster(randomBytes(40_000).toString('base64')));
  assert.deepEqual([body, recoveryMetadataIn(body, 'stack')], ['{"Resources":{}}', null]);
});

test('a blueprint that was mangled is none, and one of a later format is refused', () => {
  const sound = cluster('details');
  const body = withRecoveryMetadata({}, sound);
  assert.deepEqual(recoveryMetadataIn(body, 'stack'), sound);
  assert.equal(recoveryMetadataIn(body.replace('"Blueprint":"', '"Blueprint":"AAAA'), 'stack'), null);
  assert.throws(() => recoveryMetadataIn(body.replace('"Format":1', '"Format":2'), 'stack'), /Upgrade Muster/);
});
