import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { hostsConfig, startHosts } from '../fakes/hosts/hosts.ts';

test('test hosts follow their instances, and only the public ones can be reached', async (t) => {
  const hosts = await startHosts(t);
  const user = hosts.sandbox(hostsConfig({ compute: 'count: 1' }));
  await user.run('up lab --yes');
  const [login, compute] = [await hosts.host(user, 'login001'), await hosts.host(user, 'compute001')];

  const { Output } = await hosts.aws.ec2.getConsoleOutput({ InstanceId: login.id });
  const printed = /^ssh-ed25519 \S+/m.exec(Buffer.from(Output!, 'base64').toString())![0];
  writeFileSync(join(user.folder, 'known'), `* ${printed}\n`);
  const options = ['-F', 'none', '-i', '.ssh/id_ed25519', '-oUserKnownHostsFile=known', '-oBatchMode=yes'];
  const ssh = (address: string | null, command: string) =>
    spawnSync('ssh', [...options, `admin@${address}`, command], { cwd: user.folder, encoding: 'utf8' });
  assert.equal(ssh(login.publicIp, 'sudo hostname').stdout.trim(), login.hostname);
  assert.match(ssh(compute.privateIp, 'true').stderr, /Network is unreachable/);
  assert.match(await login.run('ssh-keyscan -t ed25519 $1', compute.privateIp), /ssh-ed25519/);

  const before = login.publicIp;
  await login.run('echo kept >/srv/note; touch /run/lost');
  await user.run('power off lab --yes');
  assert.equal(login.running, false);
  await user.run('power on lab --yes');
  assert.notEqual(login.publicIp, before);
  assert.equal(ssh(login.publicIp, 'test ! -e /run/lost && cat /srv/note').stdout, 'kept\n');
  await login.changeHostKeys();
  assert.match(ssh(login.publicIp, 'true').stderr, /HOST IDENTIFICATION HAS CHANGED/);

  await hosts.aws.ec2.terminateInstances({ InstanceIds: [compute.id] });
  await user.run('up lab --yes');
  const rebuilt = await hosts.host(user, 'compute001');
  assert.notEqual(rebuilt.id, compute.id);
  assert.equal(rebuilt.privateIp, compute.privateIp);
  await user.run('destroy lab --yes');
  assert.deepEqual(hosts.all(), []);
});
