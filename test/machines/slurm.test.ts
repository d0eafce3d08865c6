// A controller and a worker. The controller runs jobs too, so that one can span two nodes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { debianImage, slurmPackages } from '../fakes/local/debian-image.ts';
import { aLab, minutes } from './lab.ts';

const asRoot = (script: string) => `cloud-init status --wait; sudo sh -ec '${script}'`;

const exportArchive = `mkdir -p /srv/archive /etc/exports.d; echo results >/srv/archive/notes
  echo "/srv/archive 10.0.0.0/16(rw,no_subtree_check)" >/etc/exports.d/archive.exports
  systemctl enable --now nfs-server; exportfs -ra`;

const plugLocalDisks = `cp -a /sys/block /run/block
  for disk in nvme1n1 nvme2n1; do
    truncate -s 32M /var/tmp/$disk; ln -s $(losetup --find --show /var/tmp/$disk) /dev/$disk
    mkdir -p /run/block/$disk/device; echo Amazon EC2 NVMe Instance Storage >/run/block/$disk/device/model
  done
  ln -s ../devices/virtual/block/md126 ../devices/virtual/block/md127 /run/block
  mount --bind /run/block /sys/block`;

test('Slurm runs on real machines, and comes back after a power cycle', { timeout: minutes(35) }, async (t) => {
  const { muster, sh, attempt, until, runsJobs, user, computer } = await aLab(t, debianImage(slurmPackages), (lab) => {
    lab.pools.login.groups.push('slurm_worker');
    lab.pools.compute.count = 1;
    lab.filesystems = { archive: { mount: '/archive', nfs: 'login001:/srv/archive', pools: ['compute'] } };
    lab.vars = { users_accounts: [{ name: 'ada', sudo: true }], slurm_extra_conf: 'PartitionName=both Nodes=ALL' };
  });
  await muster('up lab --yes --no-setup');
  // An NFS server that Muster has no part in, and two disks that pass for an instance's own.
  await Promise.all([until('login001', asRoot(exportArchive)), until('compute001', asRoot(plugLocalDisks))]);
  const { stdout, stderr } = await muster('up lab --yes');
  assert.doesNotMatch(stdout + stderr, /cloud-init ended/);

  await t.test('a job runs across two nodes', async () => {
    assert.deepEqual((await sh('login001', 'srun -p both -N2 hostname')).split('\n').toSorted(), [
      'compute001',
      'login001',
    ]);
  });

  await t.test("a user's file, written on one node, is read on the other", async () => {
    await sh('compute001', "sudo -iu ada sh -c 'echo results >notes'");
    assert.equal(await sh('login001', "sudo -iu ada sh -c 'cat notes; stat -c %U notes'"), 'results\nada');
    assert.equal(await sh('compute001', 'pwd; echo ~; stat -fc %T .'), '/home/debian\n/home/debian\nnfs');
  });

  await t.test('a job reads from an NFS server that existed already', async () => {
    assert.equal(
      await sh('login001', "srun -p compute sh -c 'cat /archive/notes; stat -fc %T /archive'"),
      'results\nnfs',
    );
  });

  await t.test('two local disks are striped as /scratch, and found again with their files', async () => {
    const again = 'umount /scratch; mdadm --quiet --stop /dev/md/muster-scratch; muster-scratch >/dev/null';
    const shown = await sh('compute001', `touch /scratch/work; sudo sh -ec '${again}'; ls /scratch; cat /proc/mdstat`);
    assert.match(shown, /^work$[^]*active raid0 loop\d\S+ loop\d/m);
  });

  await t.test('a job that passes its memory is stopped', async () => {
    const job = (limitMb: number) =>
      attempt('login001', `srun -p compute --mem=${limitMb} dd if=/dev/zero of=/dev/null bs=200M count=1`);
    const greedy = await job(50);
    assert.notEqual(greedy.code, 0);
    assert.match(greedy.stderr, /oom.kill|Out Of Memory/i);
    assert.equal((await job(300)).code, 0);
  });

  await t.test("the worker's service follows the controller's list of nodes", async () => {
    await sh('login001', '(cat /var/lib/muster/nodes; echo host 10.0.9.9 guest) | sudo muster-nodes take');
    assert.match(await until('compute001', 'getent hosts guest'), /^10\.0\.9\.9 /);
  });

  await t.test('chrony runs', async () => {
    assert.equal(await sh('compute001', 'systemctl is-active chrony'), 'active');
  });

  await t.test('with `nat: false`, a node cannot reach even this computer, for which its gateway stands', async () => {
    const { port } = new URL(computer.mirror.url);
    assert.match((await attempt('compute001', `: </dev/tcp/10.0.0.1/${port}`)).stderr, /Connection refused/);
  });

  await t.test('after a power cycle, mounts, names and Slurm come back with no setup', async () => {
    const off = await muster('power off lab --yes');
    assert.doesNotMatch(off.stdout + off.stderr, /power was cut/);
    assert.deepEqual(await user.states('lab'), { login001: 'stopped', compute001: 'stopped' });
    await muster('power on lab --yes --no-setup');
    await runsJobs();
    assert.equal(await sh('compute001', 'cat /archive/notes'), 'results');
    assert.equal(await sh('compute001', 'sudo -u ada cat ~ada/notes; systemctl --failed --no-legend'), 'results');
  });
});
