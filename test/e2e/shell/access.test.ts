import assert from 'node:assert/strict';
import { test } from 'node:test';
import { demoConfig, Sandbox } from '../../support/sandbox.ts';
import { Terminal } from '../../support/terminal.ts';

test('a simulated cluster is never dialled, and a read-only dashboard opens no shell', async (t) => {
  const user = new Sandbox(t, demoConfig());
  await user.run('up lab --yes');
  for (const line of ['ssh lab -- ls --json', 'exec lab -- ls', 'ssh-config lab']) {
    const { stdout, stderr } = await user.run(line, 1);
    assert.deepEqual([stdout, stderr], ['', 'lab is simulated, so it has no machines to connect to.\n']);
  }
  const terminal = new Terminal(user, '--readonly');
  await terminal.see(/login001/);
  await terminal.press('E', /This dashboard is read-only\./);
  await terminal.press(':exec lab -- ls\r', /read-only, and exec can change things/);
});
