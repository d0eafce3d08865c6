// The test hosts' kernel has no NFS, so a script stands in for its client. test/machines has the real one.
import { hostsConfig, startHosts } from '../fakes/hosts/hosts.ts';
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { diagnosed } from '../support/doctor.ts';

const client = `install /dev/stdin /usr/sbin/mount.nfs <<'END'
#!/bin/sh
[ -d "/srv\${1#*:}" ] || { echo "mount.nfs: access denied by server while mounting $1" >&2; exit 32; }
exec mount --bind "/srv\${1#*:}" "$2"
END
mkdir -p /srv/export /srv/other; echo results >/srv/export/notes`;

const config = (filesystems: string, login = '') =>
  hostsConfig({ login, compute: 'count: 1', more: filesystems && `    filesystems: {${filesystems}}` });

test('an NFS server is mounted on the chosen pools, and unmounted when it is dropped', async (t) => {
  const hosts = await startHosts(t);
  const archive = 'archive: {mount: /archive, nfs: "192.0.2.5:/export", pools: [compute], options: [noatime]}';
  const user = hosts.sandbox(config(archive));
  await user.run('up lab --yes --no-setup');
  const [login, compute] = [await hosts.host(user, 'login001'), await hosts.host(user, 'compute001')];
  await compute.run(`${client}; mkdir /archive; touch /archive/thesis; echo 'tmpfs /mnt tmpfs noauto 0 0' >/etc/fstab`);

  assert.match((await user.run('setup lab --yes', 1)).stderr, /would hide the files in \/archive/);
  await compute.run('rm -r /archive; ln -s /opt /archive');
  assert.match((await user.run('setup lab --yes', 1)).stderr, /\/archive is a link to \/opt/);
  await compute.run('rm /archive; mv /srv/export /srv/away');
  assert.match((await user.run('setup lab --yes', 1)).stderr, /could not be mounted on \/archive.*access denied/);
  assert.doesNotMatch(await compute.run('cat /etc/fstab'), /archive/);

  await compute.run('mv /srv/away /srv/export');
  await user.run('setup lab --yes');
  assert.equal(await compute.run('cat /archive/notes; stat -c %a /archive'), 'results\n755');
  assert.match(
    await compute.run('cat /etc/fstab'),
    /^192\.0\.2\.5:\/export \/archive nfs \S*noatime\S*,x-muster 0 0$/m,
  );
  await login.run('test ! -e /archive');

  await compute.run('umount /archive');
  await diagnosed(user, { compute001: 'mounts' });
  await compute.run('mount /archive');

  const pid = await compute.run('cd /archive; setsid sleep 600 </dev/null >/dev/null 2>&1 & echo $!');
  user.configure(config(''));
  const busy = await user.run('up lab --update --yes', 1);
  assert.match(busy.stdout + busy.stderr, /unmount \/archive[^]*could not be unmounted from \/archive/);
  await compute.run(`kill ${pid}`);
  await user.run(`${/muster (resume \w+)/.exec(busy.stderr)![1]} --yes`);
  assert.equal(await compute.run('cat /etc/fstab; ls /archive'), 'tmpfs /mnt tmpfs noauto 0 0');
  assert.equal(await compute.run('cat /srv/export/notes'), 'results');
});

test('a node that was off catches up with the file systems, also when none is left', async (t) => {
  const hosts = await startHosts(t);
  hosts.fleet.image = `${client}; mkdir -p /srv/managed`.replaceAll('/srv${1#*:}', '/srv/managed');
  const user = hosts.sandbox(config('old: {mount: /old, nfs: "192.0.2.5:/export", pools: [compute]}'));
  await user.run('up lab --yes');
  const afterUpdateTo = async (filesystems: string) => {
    await user.run('power off lab/compute001 --yes');
    user.configure(config(filesystems));
    await user.run('up lab --update --yes');
    await user.run('power on lab/compute001 --yes');
    return (await hosts.host(user, 'compute001')).run('grep x-muster /etc/fstab || true');
  };

  const entry = await afterUpdateTo('data: {mount: /data, pools: [compute], options: [vers=4.0]}');
  assert.match(entry, /^[\d.]+:\/ \/data nfs \S+ 0 0$/);
  assert.deepEqual(entry.match(/\w*vers=[\d.]+/g), ['vers=4.0']);
  assert.equal(await afterUpdateTo(''), '');
  assert.doesNotMatch((await user.run('up lab --yes')).stdout, /unmount/);
});

test('only a blank local NVMe disk becomes /scratch', async (t) => {
  const hosts = await startHosts(t);
  const user = hosts.sandbox(hostsConfig({ login: 'groups: [common]', compute: 'count: 0' }));
  await user.run('up lab --yes --no-setup');
  const host = await hosts.host(user, 'login001');
  const onMachine = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: 'utf8' }).trim();
  const local = 'Amazon EC2 NVMe Instance Storage        ';
  // Loop devices, under the names and models that an instance would show.
  await host.run('cp -a /sys/block /run/block; mount --bind /run/block /sys/block');
  for (const [index, model] of ['Amazon Elastic Block Store', local, local].entries()) {
    const file = join(user.folder, `disk${index}`);
    writeFileSync(file, '');
    truncateSync(file, 2 ** 26);
    const device = onMachine('losetup', '--find', '--show', file);
    t.after(() => onMachine('losetup', '--detach', device));
    await host.run(`mknod /dev/nvme${index}n1 b ${onMachine('stat', '-c', '%Hr %Lr', device)}
      mkdir -p /sys/block/nvme${index}n1/device; echo '${model}' >/sys/block/nvme${index}n1/device/model`);
  }
  await host.run('mkfs.ext4 -q -L mine /dev/nvme1n1; install /dev/null /usr/sbin/mdadm');
  const labels = () => host.run('for n in 0 1 2; do echo "$n:$(blkid -p -o value -s LABEL /dev/nvme${n}n1)"; done');

  await user.run('setup lab --yes');
  assert.equal(await labels(), '0:\n1:mine\n2:muster-scratch');
  assert.equal((await user.run('ssh lab -- touch /scratch/work')).stdout, '');
  assert.equal(await host.run('stat -c %a /scratch'), '1777');

  // As at a reboot, and then at a power-on.
  assert.equal(await host.run('umount /scratch; muster-scratch >/dev/null; ls /scratch'), 'lost+found\nwork');
  assert.equal(
    await host.run('umount /scratch; wipefs -aq /dev/nvme2n1; muster-scratch >/dev/null; ls /scratch'),
    'lost+found',
  );

  for (const [claim, undo] of [
    ['touch /scratch/thesis', 'rm /scratch/thesis'],
    ["echo 'UUID=0 /scratch ext4 nofail 0 0' >>/etc/fstab", ':'],
  ]) {
    await host.run(`umount /scratch 2>/dev/null || true; wipefs -aq /dev/nvme2n1; ${claim}; muster-scratch; ${undo}`);
    assert.equal(await labels(), '0:\n1:mine\n2:');
  }
});
