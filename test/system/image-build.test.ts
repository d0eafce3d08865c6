import { hostsConfig, startHosts } from '../fakes/hosts/hosts.ts';
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { eventually } from '../support/sandbox.ts';

const secrets = [
  '/etc/munge/munge.key',
  '/etc/rancher/k3s/agent-token',
  '/etc/wireguard/muster/key',
  '/var/lib/cloud/instances/i-1/user-data.txt',
  '/var/lib/waagent/Certificates.pem',
  '/home/admin/.aws/credentials',
  '/home/admin/.bash_history',
];
const script = `\ufeff#!/bin/bash -e
cat >/dev/null
for file in ${secrets.join(' ')} /var/log/app.log /etc/machine-id /srv/app; do
  mkdir -p "$(dirname $file)"
  echo planted >$file
done
`.replaceAll('\n', '\r\n');
// What is mounted on cannot be deleted.
const stubborn = 'mkdir -p /etc/wireguard; touch /etc/wireguard/key; mount --bind /dev/null /etc/wireguard/key';

test('images are built on real hosts', async (t) => {
  const hosts = await startHosts(t);
  const { aws } = hosts;
  const more = '    vars: {time_zone: Asia/Tokyo, home_shared: false}';
  const user = hosts.sandbox(hostsConfig({ compute: 'count: 1, groups: [slurm_master]', more }));
  const build = (name: string, text?: string) => {
    if (text) writeFileSync(join(user.folder, `${name}.sh`), text);
    return `image build ${name} --template lab --pool compute --yes ${text ? `--script ${name}.sh` : ''}`;
  };
  const nothing = await aws.leftovers();

  await t.test('a builder is captured only if it is clean, and goes by itself if its runner is killed', async () => {
    aws.faults.hang('CreateImage');
    const [{ stderr }, { operations }] = await Promise.all([
      user.run(build('dirty', stubborn), 1),
      user.json(`${build('app', script)} --detach`),
    ]);
    assert.match(stderr, /not clean.*Left: \/etc\/wireguard\/key\.[^]*The builder is removed/);
    await eventually(() => assert.equal(aws.count('CreateImage'), 1));
    const [{ root, running }] = hosts.all();
    const texts = ['/srv/app', '/var/log/app.log', '/etc/machine-id'].map((file) => readFileSync(root + file, 'utf8'));
    assert.deepEqual([running, ...texts], [false, 'planted\n', '', '']);
    const left = [...secrets, '/home/admin/.ssh/authorized_keys'].filter((file) => existsSync(root + file));
    assert.deepEqual([...left, ...readdirSync(`${root}/etc/ssh`).filter((name) => name.startsWith('ssh_host'))], []);

    process.kill(operations[0].pid, 'SIGKILL');
    await eventually(() => assert.deepEqual(readdirSync(join(user.home, 'clusters')), []));
    aws.faults.clear();
    await user.run('image rm app --yes');
    assert.deepEqual([hosts.all(), await aws.leftovers()], [[], nothing]);
  });

  await t.test("the roles' installs run on the builder, and not again on a node from its image", async () => {
    const built = (await user.run(build('head'))).stderr;
    assert.match(built, /Install the packages ok 1/);
    assert.doesNotMatch(built, /munge key|Set the time/);

    user.configure(hostsConfig({ compute: 'count: 1, groups: [common], image: head', more }));
    hosts.fleet.image = `printf '#!/bin/sh\\ntouch /run/asked; echo installed' | install /dev/stdin /usr/local/bin/dpkg-query`;
    assert.match((await user.run('up lab --yes')).stderr, /Set the time changed 2/);
    await (await hosts.host(user, 'login001')).run('test -e /run/asked');
    await (await hosts.host(user, 'compute001')).run('test ! -e /run/asked');
  });

  await t.test('up prebuilds the image of a pool, whose node skips the installs, and destroy removes it', async () => {
    user.configure(hostsConfig({ compute: 'count: 1, groups: [common], prebuild: true', more }));
    const { stdout, stderr } = await user.run('up lab --name fast --yes');
    assert.match(stdout + stderr, /New nodes of compute start from the prebuilt image fast-compute-/);
    await (await hosts.host(user, 'login001', 'fast')).run('test -e /run/asked');
    await (await hosts.host(user, 'compute001', 'fast')).run('test ! -e /run/asked');
    const prebuilt = async () => (await user.json('image ls')).images.filter((image) => image.prebuilt);
    const [{ baked, usedBy }] = await prebuilt();
    assert.deepEqual([baked, usedBy], [['common'], ['fast']]);
    assert.deepEqual(readdirSync(join(user.home, 'clusters')).toSorted(), ['fast.json', 'lab.json']);

    await user.run('destroy fast --yes');
    assert.deepEqual(await prebuilt(), []);
  });
});
