import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { demoConfig, musterBin, Sandbox } from '../../support/sandbox.ts';
import { keys, Terminal } from '../../support/terminal.ts';

test('on a terminal a change asks first, and then shows live progress', async (t) => {
  const user = new Sandbox(t, demoConfig());
  for (const [answer, code] of [
    ['n\r', 1],
    [keys.ctrlC, 130],
  ] as const) {
    const terminal = new Terminal(user, 'up lab');
    await terminal.see(/0 -> 3: start compute\[001-003\]/, /Go ahead\? \[y\/N\]/);
    await terminal.press(answer);
    assert.equal(await terminal.exited, code);
  }
  assert.deepEqual((await user.json('ls')).clusters, []);

  const terminal = new Terminal(user, 'up lab');
  await terminal.see(/Go ahead/);
  await terminal.press('y\r', /start compute +━+ 3\/3/, /lab is up/);
  assert.equal(await terminal.exited, 0);
  assert.equal(terminal.screen.match(/start compute +[━─]/g)!.length, 1);
});

test('deleting a volume takes its name, and not a yes', async (t) => {
  const user = new Sandbox(t, demoConfig({ compute: 'count: 0' }));
  await user.run('up lab --yes');
  await user.run('volume create lab/data --size 10 --yes');
  for (const [answer, code, left] of [
    ['y\r', 1, 1],
    ['data\r', 0, 0],
  ] as const) {
    const terminal = new Terminal(user, 'volume rm lab/data');
    await terminal.see(/DELETE 10 GB/, /Type data to go ahead/);
    await terminal.press(answer);
    assert.deepEqual([await terminal.exited, (await user.json('volume ls')).volumes.length], [code, left]);
  }
});

test('in a pipe there is help in place of the dashboard, and no escape code', async (t) => {
  const user = new Sandbox(t, demoConfig());
  assert.match((await user.run('')).stdout, /Usage: muster COMMAND/);
  assert.match((await user.run('scale --help')).stdout, /Examples\n +muster scale lab compute=20/);
  const { stdout, stderr } = await user.run('up lab --yes');
  assert.ok(!(stdout + stderr).includes('\x1b'));
});

const shells = {
  bash: { flags: ['--norc'], load: 'source <(muster completion bash)' },
  zsh: { flags: ['-f'], load: 'autoload -U compinit; compinit -u -D; source <(muster completion zsh)' },
  fish: { flags: ['--no-config'], load: 'set -g fish_autosuggestion_enabled 0; muster completion fish | source' },
};

for (const [name, { flags, load }] of Object.entries(shells)) {
  const skip = spawnSync(name, ['--version']).error && !process.env.CI && `${name} is not installed`;
  test(`${name} completes commands, clusters, pools and files`, { skip }, async (t) => {
    const user = new Sandbox(t, demoConfig());
    mkdirSync(join(user.folder, 'bin'));
    symlinkSync(musterBin, join(user.folder, 'bin', 'muster'));
    await user.run('up lab --yes');
    const terminal = new Terminal(user, '', {
      command: [name, ...flags],
      env: { PATH: `${user.folder}/bin:${user.env.PATH}` },
    });
    await terminal.press(`${load}; echo ready$HOME\r`, /ready\//);
    await terminal.press('muster sca\t', /muster scale/);
    await terminal.press('l\t', /muster scale lab/);
    await terminal.press('co\t', /muster scale lab compute=/);
    await terminal.press('4 --conf\t', /compute=4 --config/);
    await terminal.press('must\t', /--config muster\.yaml/);
  });
}
