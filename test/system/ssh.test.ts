import { hostsConfig, startHosts } from '../fakes/hosts/hosts.ts';
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { systemClock } from '../../packages/core/src/base/clock.ts';
import { openClusterSsh } from '../../packages/core/src/ssh/cluster-ssh.ts';
import { Store } from '../../packages/core/src/store/store.ts';
import { onDisk } from '../support/on-disk.ts';
import { eventually } from '../support/sandbox.ts';
import { keys, Terminal } from '../support/terminal.ts';

test('nodes are reached through OpenSSH', async (t) => {
  const hosts = await startHosts(t);
  const user = hosts.sandbox(hostsConfig({ compute: 'count: 3' }));
  const home = (user.env.MUSTER_HOME = join(user.folder, `the "team's" 100%d`));
  const sh = async (script: string) =>
    (await promisify(execFile)('sh', ['-c', script], { env: user.env, cwd: user.folder })).stdout.trim();
  const sshProcesses = () =>
    readdirSync('/proc').filter((pid) => {
      try {
        return readFileSync(`/proc/${pid}/comm`, 'utf8') === 'ssh\n' && readFileSync(`/proc/${pid}/cmdline`).length > 0;
      } catch {
        return false;
      }
    });
  await user.run('up lab --yes');
  const [login, first, second, third] = await Promise.all(
    ['login001', 'compute001', 'compute002', 'compute003'].map((name) => hosts.host(user, name)),
  );
  const store = new Store(home, systemClock);
  const cluster = onDisk(store).clusters.get('lab')!;

  await t.test(
    'ssh jumps through the login node, passes the exit code on, and prints a command that works',
    async () => {
      assert.equal((await user.run('ssh lab -- hostname; exit 7', 7)).stdout.trim(), login.hostname);
      assert.equal(await sh((await user.run('ssh lab/compute --print -- hostname')).stdout), first.hostname);
      const { node, code } = JSON.parse((await user.run('ssh lab/compute001 --json -- echo hi; false', 1)).stdout);
      assert.deepEqual([node, code], ['compute001', 1]);
      await sh(`echo 'put muster.yaml' | ${user.command.join(' ')} sftp lab/compute001`);
      assert.match(await first.run('cat ~admin/muster.yaml'), /^clouds:/);
      const theirs = await user.run('elasticluster ssh lab -n compute001 -- -q hostname; exit 7', 7);
      assert.equal(theirs.stdout.trim(), first.hostname);
    },
  );

  await t.test('a key that the cloud did not publish is refused on first use, until it is accepted', async () => {
    await second.changeHostKeys();
    const { stderr } = await user.run('ssh lab/compute002 -- true', 255);
    const { nodes } = await user.json('show lab/compute002');
    const [, cure] = /The host key of lab\/compute002 has changed.*`(ssh-keygen .*)`/.exec(stderr)!;
    assert.ok(cure.includes(nodes[0].id));
    assert.match((await user.run('exec lab/compute002 -- true', 1)).stdout, /host key of lab\/compute002 has changed/);
    await sh(cure);
    await user.run('ssh lab/compute002 -- true');
  });

  await t.test('exec folds equal outputs, reports each code, and leaves nothing running', async () => {
    await third.run('touch /etc/odd');
    const { stdout } = await user.run("exec lab -- printf 'a\\033b\\n'; test ! -e /etc/odd || exit 255", 3);
    assert.equal(stdout, 'lab/login001, lab/compute[001-002]: exit 0\n  a?b\n\nlab/compute003: exit 255\n  a?b\n');
    // A slow machine is given longer to pass the limit.
    let seconds = 1;
    await eventually(async () => {
      const flood = await user.run(`exec lab/login lab/compute001 --json --timeout ${(seconds *= 2)}s -- yes`, 1);
      for (const { code, truncated, stdout: kept, error } of JSON.parse(flood.stdout).nodes)
        assert.deepEqual([code, truncated, kept.length, error.kind], [null, true, 2 ** 20, 'unavailable']);
    });
    for (const signal of ['SIGINT', 'SIGTERM'] as const) {
      const { child, finished } = user.start(`exec lab -- touch ${signal}; sleep 600`);
      await eventually(() => third.run(`test -e ~admin/${signal}`));
      child.kill(signal);
      assert.equal((await finished).code, signal === 'SIGINT' ? 130 : 143);
      await eventually(() => assert.deepEqual(sshProcesses(), []));
    }
    assert.deepEqual(
      readdirSync(user.folder).filter((name) => name.startsWith('muster-ssh')),
      [],
    );

    const { child } = user.start('exec lab/compute003 -- touch killed; until test -e go; do sleep 0.1; done');
    await eventually(() => third.run('test -e ~admin/killed'));
    child.kill('SIGKILL');
    await third.run('touch ~admin/go');
    await eventually(() => assert.deepEqual(sshProcesses(), []));
  });

  await t.test('the entries of ssh-config work, also as the way for a proxy_command', async () => {
    writeFileSync(join(user.folder, 'entries'), (await user.run('ssh-config')).stdout);
    assert.equal(await sh('ssh -F entries lab.compute003 hostname'), third.hostname);
    const access = { proxyCommand: `sh -c 'echo %r %h 5% >asked; exec ssh -F entries -W %h:%p lab'` };
    await store.clusters.put('lab', { ...cluster, template: { ...cluster.template, access } });
    for (const command of ['ssh', 'exec']) {
      await user.run(`${command} lab/compute001 -- true`);
      assert.equal(await sh('cat asked; rm asked'), `admin ${first.privateIp} 5%`);
    }
    await store.clusters.put('lab', cluster);
  });

  await t.test('a client waits for a late key and for cloud-init, on one connection to the login node', async () => {
    const { nodes } = await user.json('show lab');
    const reach = await openClusterSsh({ provider: {} as any, store, clock: systemClock }, cluster, nodes);
    const options = { signal: new AbortController().signal, waitMs: 60_000 };
    await login.run('mv ~admin/.ssh ~admin/later');
    await first.run(`printf '#!/bin/sh\\necho status: done; exit 2' | install /dev/stdin /usr/bin/cloud-init`);
    await assert.rejects(reach.run(nodes[1], 'true', options), /through the jump host login001: SSH rejects the key/);
    const waits = Promise.all(nodes.map((node: any) => reach.awaitReady(node, options)));
    await login.run('mv ~admin/later ~admin/.ssh');
    assert.deepEqual(
      (await waits).map((warning) => warning?.split('.')[0] ?? null),
      [null, 'cloud-init ended with warnings', null, null],
    );
    const answers = await Promise.all(
      Array.from({ length: 30 }, () => reach.run(nodes[0], 'echo $SSH_CLIENT', options)),
    );
    assert.equal(new Set(answers.map(({ stdout, stderr }) => stdout + stderr)).size, 1);
    assert.equal((await reach.run(nodes[2], 'cat', { ...options, input: 'text' })).stdout, 'text');
    const port = await reach.forward(nodes[2], 22, options.signal);
    assert.match(
      await sh(`ssh-keyscan -t ed25519 -p ${port} 127.0.0.1`),
      new RegExp((await second.hostKeys())[1].split(' ')[1].replaceAll('+', '\\+')),
    );
    await third.run('/etc/init.d/ssh stop');
    await assert.rejects(reach.awaitReady(nodes[3], { ...options, waitMs: 1 }), /does not answer through login001/);
    await reach.close();
    await eventually(() => assert.deepEqual(sshProcesses(), []));
  });

  await t.test('a new node at an old address raises no alarm, and its key is then held to', async () => {
    hosts.publishKeys(false);
    await user.run('scale lab compute=2 --yes');
    await user.run('scale lab compute=3 --yes');
    const heir = await hosts.host(user, 'compute003');
    assert.deepEqual([heir.privateIp, heir.id === third.id], [third.privateIp, false]);
    await user.run('exec lab/compute003 -- true');
    await heir.changeHostKeys();
    assert.match((await user.run('exec lab/compute -- true', 3)).stdout, /host key of lab\/compute003 has changed/);
  });

  await t.test('E opens a shell and comes back, and a failure is a notice', async () => {
    const terminal = new Terminal(user);
    await terminal.see(/login001/);
    await terminal.press('E', new RegExp(`admin@${login.hostname}`));
    for (const [index, key] of 'echo abc'.split('').entries())
      await terminal.press(key, new RegExp(`\\$ ${'echo abc'.slice(0, index + 1).trim()}`));
    await terminal.press(keys.ctrlC, /\^C/);
    await terminal.press('exit 0\r', /Back from ssh/, /compute001/);
    await terminal.press(':ssh lab/compute003\r', /host key of lab\/compute003 has changed/, /compute001/);
    await terminal.press(`:exec lab/login -- echo 'a  b'\r`, /exit 0/, /a {2}b/);
    await terminal.press(keys.ctrlC);
    assert.equal(await terminal.exited, 0);
  });

  await t.test('a locked key and a stopped login node say what to do', async () => {
    await sh('ssh-keygen -q -p -P "" -N secret -f .ssh/id_ed25519');
    assert.match((await user.run('exec lab -- true', 1)).stdout, /compute\[001-003\]: no exit code\n.*Run `ssh-add /);
    await sh(`ssh-keygen -q -p -P secret -N '' -f .ssh/id_ed25519`);
    await user.run('power off lab/login --yes');
    assert.match((await user.run('ssh lab/compute001', 1)).stderr, /is stopped. .*`muster power on lab\/login001`/);
  });
});
