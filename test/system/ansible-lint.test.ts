import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { root, Sandbox } from '../support/sandbox.ts';

test('ansible-lint finds nothing in the built-in playbooks and roles', (t) => {
  const { env } = new Sandbox(t);
  const { status, stdout, stderr, error } = spawnSync('ansible-lint', ['--offline', '--nocolor', '--parseable'], {
    cwd: join(root, 'ansible'),
    env,
    encoding: 'utf8',
  });
  assert.equal(status, 0, error?.message ?? stdout + stderr);
});
