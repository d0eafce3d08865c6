import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Grants } from './grants.ts';

test("taking a kept volume over needs the right for its former cluster's name too", () => {
  const rule = (cluster, can) => ({ clusters: [cluster], can, maxNodes: null, approval: false });
  const plan = { cluster: { name: 'mine', wanted: [] }, stages: [], takesFrom: 'theirs' };
  const judge = (can) => new Grants([rule('mine', ['volume']), rule('theirs', can)]).judge('volume', plan);
  assert.throws(() => judge(['view']), /change volumes of theirs/);
  assert.equal(judge(['volume']), 'allowed');
});
