import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { demoConfig, root, Sandbox } from '../support/sandbox.ts';
import { Terminal } from '../support/terminal.ts';

// These test what is committed, and need the npm registry.

const scratch = mkdtempSync(join(tmpdir(), 'muster-install-'));
after(() => rmSync(scratch, { recursive: true, force: true }));

// Without what `npm run` has added, so that nothing of this checkout is within reach.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD|NODE_TEST)/.test(name)),
) as Record<string, string>;
env.PATH = env.PATH.split(':')
  .filter((folder) => !folder.includes('node_modules'))
  .join(':');

const otherNode = process.env.MUSTER_TEST_OTHER_NODE;
const nodes = [process.execPath, ...(otherNode ? [otherNode] : [])];

function run(cwd: string, program: string, args: string[], node = process.execPath): string {
  return execFileSync(program, args, {
    cwd,
    encoding: 'utf8',
    stdio: 'pipe',
    env: { ...env, PATH: `${dirname(node)}:${env.PATH}` },
  });
}

function clone(name: string): string {
  if (!existsSync(join(scratch, name))) run(scratch, 'git', ['clone', '--quiet', root, name]);
  return join(scratch, name);
}

test('in a fresh clone, npm start opens the demo, and passes on its arguments', async (t) => {
  const folder = clone('started');
  const user = new Sandbox(t);
  const terminal = new Terminal(user, '', {
    command: ['npm', '--prefix', folder, 'start'],
    env: { ...env, TERM: 'xterm-256color' },
  });
  await terminal.seeWithin(300_000, /genomics +\S ready/, /simulated/);
  await terminal.press('q');
  assert.equal(await terminal.exited, 0);
  assert.match(run(folder, 'npm', ['start', '--', 'help', 'scale']), /Usage: muster scale/);
  assert.equal(run(folder, 'git', ['status', '--porcelain']), '');
});

test('in a fresh clone, npm run build leaves the program ready', () => {
  const folder = clone('built');
  run(folder, 'npm', ['run', 'build']);
  assert.match(run(folder, './bin/muster.js', ['--version']), /^\d+\.\d+\.\d+$/m);
});

const sources = {
  'a tarball': () => {
    // This spares a build. The git URL shows that npm makes one when there is none.
    const folder = clone('built');
    const [{ filename }] = JSON.parse(run(folder, 'npm', ['pack', '--json', '--pack-destination', scratch]));
    rmSync(folder, { recursive: true });
    return join(scratch, filename);
  },
  'a git URL': () => `git+file://${clone('cloned')}`,
};

for (const [name, make] of Object.entries(sources)) {
  let source: string | undefined;
  // A git URL builds the bundle anew, so the oldest Node stands for both.
  for (const node of name === 'a tarball' ? nodes : nodes.slice(0, 1)) {
    test(`installed from ${name}, on Node ${run(root, node, ['--version']).trim()}, it runs a cluster's whole life`, async (t) => {
      const user = new Sandbox(t, demoConfig());
      const prefix = join(user.folder, 'prefix');
      source ??= make();
      run(scratch, 'npm', ['install', '--global', '--install-links', '--prefix', prefix, source], node);
      symlinkSync(node, join(prefix, 'bin', 'node'));
      user.command = [join(prefix, 'bin', 'muster')];
      user.env.PATH = join(prefix, 'bin');

      const notices = readFileSync(join(prefix, 'lib/node_modules/muster/dist/NOTICES.txt'), 'utf8');
      assert.match(notices, /^ink \S+ \(MIT\)\n\nMIT License/m);
      assert.match(notices, /^@aws-sdk\/client-ec2 \S+ \(Apache-2\.0\)\n\nApache License/m);
      const importing = "import { createMuster } from 'muster'; console.log(typeof createMuster);";
      assert.equal(run(join(prefix, 'lib'), node, ['--input-type=module', '--eval', importing]), 'function\n');

      await user.run('up lab --yes');
      await user.run('scale lab compute=1 --yes');
      await user.run('power off lab/compute --yes');
      assert.deepEqual(await user.states('lab'), { login001: 'running', compute001: 'stopped' });
      const terminal = new Terminal(user);
      await terminal.see(/compute001 +○ stopped/);
      await terminal.press('u', /Go ahead/);
      await terminal.press('y', /compute001 +● running/, /nodes are on/);
      await terminal.press('q');
      assert.equal(await terminal.exited, 0);
      await user.run('destroy lab --yes');
      assert.deepEqual((await user.json('ls')).clusters, []);
      // These two load the chunks that the demo cloud does not.
      assert.match((await user.run('slack', 2)).stderr, /SLACK_BOT_TOKEN/);
      user.configure('clouds: {a: {provider: aws, region: eu-west-1}}');
      assert.equal((await user.json('ls', 1)).errors[0].kind, 'unavailable');
    });
  }
}
