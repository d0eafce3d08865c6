import { desktopPackages } from '../fakes/hosts/desktop-packages.ts';
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { hostsConfig, startHosts } from '../fakes/hosts/hosts.ts';
import { eventually } from '../support/sandbox.ts';

/** Answers VNC's challenge with the password, and prints the server's verdict, which is 0 for a welcome. */
const viewer = `
import socket, subprocess, sys
vnc = socket.create_connection(('127.0.0.1', 5901)).makefile('rwb', 0)
vnc.write(vnc.read(12))
assert vnc.read(2) == bytes([1, 2])
vnc.write(bytes([2]))
key = bytes(int(f'{byte:08b}'[::-1], 2) for byte in sys.argv[1].encode()).hex()
vnc.write(subprocess.check_output(['openssl', 'enc', '-des-ede', '-nopad', '-K', key * 2], input=vnc.read(16)))
print(vnc.read(4)[3])`;

test('the desktop runs Xfce for the login user, behind a password, on loopback alone', async (t) => {
  const hosts = await startHosts(t);
  const user = hosts.sandbox(hostsConfig({ login: 'groups: [desktop]', compute: 'count: 0' }));
  await user.run('up lab --yes --no-setup');
  const host = await hosts.host(user, 'login001');
  // A host sees only the machine's root file system, and not its /tmp.
  cpSync(desktopPackages, join(host.root, 'srv', 'desktop'), { recursive: true });
  await host.run(`rm -f /etc/apt/sources.list.d/*
    echo "deb [trusted=yes] file:/srv/desktop ./" >/etc/apt/sources.list`);
  await user.run('setup lab --yes');

  await eventually(() => host.run('pgrep -u admin -x xfce4-panel && pgrep -u admin -x xfwm4'), 300_000);
  const listening = await host.run("ss -Hltn | awk '$4 !~ /:22$/ { print $4 }'");
  assert.match(listening, /^((127\.0\.0\.1|\[::1\]):5901\s*)+$/);
  const password = (await user.run('ssh lab -- cat /var/lib/muster-desktop/password')).stdout.trim();
  assert.equal(await host.run('python3 -c "$1" "$2"', viewer, password), '0');
  assert.equal(await host.run('python3 -c "$1" "$2"', viewer, 'mistaken'), '1');
  writeFileSync(join(user.folder, 'lab.conf'), (await user.run('ssh-config lab')).stdout);
  const tunnel = ['-F', 'lab.conf', '-W', '127.0.0.1:5901', 'lab.login001'];
  assert.match(spawnSync('ssh', tunnel, { cwd: user.folder, env: user.env, encoding: 'utf8' }).stdout, /^RFB /);
  assert.match((await user.run('setup lab --yes')).stdout, /changed nothing/);
});
