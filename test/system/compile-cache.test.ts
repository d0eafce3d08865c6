import assert from 'node:assert/strict';
import { chmodSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import module from 'node:module';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { musterBin, Sandbox } from '../support/sandbox.ts';

const node = 'enableCompileCache' in module ? process.execPath : process.env.MUSTER_TEST_OTHER_NODE;
const skip = !node && 'Node 20 has no compile cache. Set MUSTER_TEST_OTHER_NODE.';

function userOfNewerNode(t: TestContext): Sandbox {
  const user = new Sandbox(t);
  user.command = [node!, musterBin];
  return user;
}

test("Node's compile cache is kept in a folder that is private to the user", { skip }, async (t) => {
  const user = userOfNewerNode(t);
  await user.run('--help');
  const folder = join(user.folder, '.cache', 'muster');
  assert.equal(statSync(folder).mode & 0o777, 0o700);
  assert.ok(readdirSync(folder, { recursive: true }).length > 1);
});

test('a cache that others may write to is not used, and one that cannot be made stops nothing', { skip }, async (t) => {
  const user = userOfNewerNode(t);
  const folder = join(user.folder, 'shared', 'muster');
  mkdirSync(folder, { recursive: true });
  chmodSync(folder, 0o777);
  for (const caches of ['shared', '.ssh/id_ed25519.pub']) {
    user.env.XDG_CACHE_HOME = join(user.folder, caches);
    assert.equal((await user.run('--help')).stderr, '');
  }
  assert.deepEqual(readdirSync(folder), []);
});
