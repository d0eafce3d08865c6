// A controller, a file server and a worker, set up by the newest Ansible.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { debianImage, slurmPackages } from '../fakes/local/debian-image.ts';
import { condaRecipes, installEnvironment } from '../support/environments.ts';
import { aLab, minutes } from './lab.ts';

const newestAnsible = installEnvironment({
  name: 'ansible-newest',
  contents: 'the newest ansible-core',
  recipes: condaRecipes(['ansible-core']),
  checks: (bin) => [['test', '-x', `${bin}/ansible-playbook`]],
  tools: 'micromamba or conda',
});

test('a cluster recovers from power cycles, reboots and lost servers', { timeout: minutes(120) }, async (t) => {
  const { muster, sh, attempt, until, runsJobs, user, computer } = await aLab(t, debianImage(slurmPackages), (lab) => {
    const { login, compute } = lab.pools;
    const { home, slurm } = login.volumes;
    Object.assign(login, { groups: ['slurm_master'], volumes: { slurm } });
    Object.assign(compute, { count: 1, user_data: '#cloud-config\nmanage_etc_hosts: true\n' });
    lab.pools.storage = { count: 1, size: login.size, groups: ['nfs_server'], volumes: { home } };
    lab.vars = { users_accounts: [{ name: 'ada', sudo: true }] };
    lab.setup = { command: `${newestAnsible}/ansible-playbook` };
  });
  const bootOf = (node: string) => sh(node, 'cat /proc/sys/kernel/random/boot_id');
  await muster('up lab --yes');
  await runsJobs();
  await sh('login001', "sudo -iu ada sh -c 'echo results >notes; sbatch --hold --job-name=kept --wrap=hostname'");

  await t.test('a worker that reboots itself comes back, though cloud-init writes its /etc/hosts anew', async () => {
    const before = await bootOf('compute001');
    await attempt('compute001', 'sudo reboot');
    await until('compute001', `! grep -q ${before} /proc/sys/kernel/random/boot_id`);
    await runsJobs();
    assert.match(await sh('compute001', 'cat /etc/hosts'), /manage_etc_hosts/);
  });

  await t.test('a worker comes back after its own power cycle', async () => {
    await muster('power off lab/compute --yes');
    await muster('power on lab/compute --yes --no-setup');
    await runsJobs();
  });

  await t.test('a worker that boots before the file server takes no job until /home is mounted', async () => {
    const { stdout, stderr } = await muster('power off lab --yes');
    assert.doesNotMatch(stdout + stderr, /power was cut/);
    await muster('power on lab/login lab/compute --yes');
    const state = await sh('compute001', 'grep -c " /home " /proc/mounts; systemctl is-active slurmd; true');
    assert.match(state, /^0\n(activating|failed)$/);
    await muster('power on lab/storage --yes --no-setup');
    await runsJobs();
  });

  await t.test('the servers can boot first, after the computer has restarted', async () => {
    for (const node of ['login001', 'storage001', 'compute001']) await sh(node, 'sync');
    await computer.kill();
    assert.deepEqual(new Set(Object.values(await user.states('lab'))), new Set(['stopped']));
    await muster('power on lab/login lab/storage --yes --no-setup');
    await until('login001', 'test -e ~/word');
    await muster('power on lab/compute --yes --no-setup');
    await runsJobs();
  });

  await t.test('a lost file server locks nobody out, and its replacement has the same files and users', async () => {
    const { nodes } = (await user.json('ls lab')).clusters[0];
    await sh('storage001', 'sync');
    await computer.kill(nodes.find(({ name }) => name === 'storage001').id);
    const login = await attempt('compute001', 'hostname');
    assert.deepEqual([login.code, login.stdout], [0, 'compute001\n']);
    assert.match(login.stderr, /\/home\/debian does not answer/);
    await muster('rebuild lab/storage001 --yes');
    await runsJobs();
    assert.equal(await sh('compute001', "sudo -iu ada sh -c 'cat notes; stat -c %U notes'"), 'results\nada');
  });

  await t.test('a rebuilt controller has the same queue, munge key and users', async () => {
    const facts = () => sh('login001', "squeue --noheader --format='%i %j %u'; sudo sha256sum /etc/munge/munge.key");
    const [before, boot] = [await facts(), await bootOf('login001')];
    assert.match(before, /^\d+ kept ada\n/);
    await muster('rebuild lab/login001 --yes');
    assert.notEqual(await bootOf('login001'), boot);
    assert.equal(await facts(), before);
    await runsJobs();
  });

  await t.test('a volume moves between running nodes, and is backed up and restored', async () => {
    await muster('volume create lab/data --size 1 --node compute001 --yes');
    const { muster_volumes: volumes } = (await user.json('inventory lab'))._meta.hostvars.compute001;
    const mount = `sudo udevadm settle && sudo mount ${volumes[0].paths[0]} /mnt`;
    await until('compute001', `sudo mkfs.ext4 -q ${volumes[0].paths[0]}`);
    await sh('compute001', `${mount} && echo first | sudo tee /mnt/file && sync`);
    await muster('volume backup lab/data --name early --yes');
    await sh('compute001', 'echo second | sudo tee /mnt/file');
    await muster('volume attach lab/data login001 --yes');
    assert.equal(await until('login001', `${mount} && cat /mnt/file`), 'second');
    await muster('volume restore lab/data early --yes');
    assert.equal(await until('login001', `${mount} && cat /mnt/file`), 'first');
  });

  await t.test('an ext4 volume grows while it is mounted', async () => {
    await muster('volume set lab/storage001-home --size 2 --yes');
    await muster('setup lab --yes');
    assert.match(await sh('compute001', 'df -BG --output=size /home'), / 2G$/);
  });
});
