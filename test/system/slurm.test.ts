import { hostsConfig, startHosts } from '../fakes/hosts/hosts.ts';
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { credentials } from '../fakes/aws/environment.ts';
import { latestOperation, untilState } from '../e2e/draining/lab.ts';
import { eventually } from '../support/sandbox.ts';

const config = (key: string) =>
  hostsConfig({
    login: 'groups: [slurm_master]',
    compute: 'count: 0, max: 4, autoscale: {idle: 1s}, groups: [slurm_worker]',
    // Slurm takes any character device for a GPU.
    pools: `      gpu_a: {count: 1, size: t3.small, groups: [slurm_worker], drain_timeout: 2s, vars: {slurm_gpu_devices: /dev/full}}
      spare: {count: 0, size: t3.small, groups: [slurm_worker]}`,
    more: `    vars:
      home_shared: false
      time_zone: Asia/Tokyo
      slurm_extra_conf: [MinJobAge=3600, PrivateData=jobs, 'SchedulerParameters=sched_interval=1,batch_sched_delay=0']
      users_accounts: [{name: ada, sudo: true, ssh_keys: ['${key}']}]`,
  });

test('a Slurm cluster runs jobs, and changes size, by hand and by its queue, without harming one', async (t) => {
  const hosts = await startHosts(t);
  const user = hosts.sandbox();
  const key = readFileSync(join(user.folder, '.ssh', 'id_ed25519.pub'), 'utf8').trim();
  user.configure(config(key));
  await user.run('up lab --yes');

  const login = await hosts.host(user, 'login001');
  const srun = async (words: string) =>
    (await user.run(`ssh lab -- srun --immediate=30 ${words}`)).stdout.trim().split('\n').toSorted();
  const sinfo = async (): Promise<Record<string, string>> =>
    Object.fromEntries((await login.run('sinfo -hN -o "%N %T"')).split('\n').map((line) => line.split(' ')));
  const stateOf = (job: string) => login.run('squeue -h -t all -j $1 -o %T', job);
  const until = (job: string, state: string) => eventually(async () => assert.equal(await stateOf(job), state));
  const untilDraining = (node: string) => eventually(async () => assert.equal((await sinfo())[node], 'draining'));
  /** Unless told otherwise, a job runs until its node has /tmp/go. */
  const submit = (words: string, script = 'until [ -e /tmp/go ]; do sleep 1; done') =>
    login.run(`cd /tmp; runuser -u ada -- sbatch --parsable --no-requeue ${words} --wrap '${script}'`);
  const jobs: Record<string, string> = {};

  /** Jobs that no node would start. */
  const stuck: string[] = [];
  const tick = async () => (await user.json('tick')).orders.map(({ command }: any) => command);

  await t.test('after up, jobs run at once, and an empty pool queues them', async () => {
    assert.deepEqual(await srun('-p gpu_a date +%Z'), ['JST']);
    assert.deepEqual(await srun('-p gpu_a id -u ada'), [await login.run('id -u ada')]);
    assert.ok((await login.run('cat ~ada/.ssh/authorized_keys')).includes(key));
    jobs.gpu = await submit('-p gpu_a --gres=gpu:1');
    await until(jobs.gpu, 'RUNNING');
    stuck.push(await submit('-p spare'));
  });

  await t.test('jobs that are held, deferred, dependent or too large grow nothing', async () => {
    const held = ['--hold -N2', '--hold -w compute001', '--begin=now+1day', `--dependency=afterok:${stuck[0]}`];
    for (const words of [...held, '-c 4096', '-N5']) stuck.push(await submit(words));
    const { orders, notices } = await user.json('tick');
    assert.deepEqual([orders, notices], [[], []]);
  });

  await t.test('with the controller stopped, a tick does nothing about the jobs that wait', async () => {
    jobs.wide = await submit(`-N3 -J $'a|b\\n[end]'`, 'srun true');
    jobs.array = await submit('--array=1-6%3', 'true');
    await login.run('service slurmctld stop');
    const { orders, notices } = await user.json('tick');
    await login.run('service slurmctld start >/dev/null 2>&1');
    assert.deepEqual(orders, []);
    assert.match(notices[0].message, /the queue cannot be read.*Unable to contact slurm controller/);
    await until(jobs.wide, 'PENDING');
  });

  await t.test('a tick grows the pool from 0 by what its jobs need, under a running job, and they finish', async () => {
    assert.deepEqual(await tick(), ['scale lab compute=3']);
    assert.equal((await latestOperation(user)).actor, 'policy:autoscale');
    await until(jobs.wide, 'COMPLETED');
    await until(jobs.array, Array(6).fill('COMPLETED').join('\n'));
    assert.deepEqual(await srun('-N3 hostname'), ['compute001', 'compute002', 'compute003']);
    assert.equal(await stateOf(jobs.gpu), 'RUNNING');
  });

  await t.test('no node has been given a cloud credential', async () => {
    const secrets = Object.values(credentials).flatMap((secret) => ['-e', secret]);
    for (const host of hosts.all()) {
      // The rest of its files are this machine's.
      const written = join(host.root, '..', 'upper');
      assert.equal(spawnSync('grep', ['-rqF', key, written]).status, 0);
      assert.equal(spawnSync('grep', ['-rqF', '-D', 'skip', ...secrets, written]).status, 1);
      assert.equal(await host.run('grep -rlsF -D skip "$@" /tmp /run /proc/[0-9]*/environ || true', ...secrets), '');
    }
  });

  await t.test('a scale-down takes the idle node, which leaves sinfo even with no setup', async () => {
    for (const name of ['compute002', 'compute003']) {
      jobs[name] = await submit(`-w ${name}`);
      await until(jobs[name], 'RUNNING');
    }
    await user.run('scale lab compute=2 --yes --no-setup');
    assert.deepEqual(Object.keys(await sinfo()), ['compute002', 'compute003', 'gpu_a001']);
  });

  await t.test('a node that does not drain in time is kept, and takes work again', async () => {
    const { stdout, stderr } = await user.run('scale lab gpu_a=0 --yes --no-setup', 1);
    assert.match(stdout + stderr, new RegExp(`still waiting for job ${jobs.gpu} \\(ada\\)`));
    assert.deepEqual(await srun('-p gpu_a --mem=10 hostname'), ['gpu-a001']);
  });

  await t.test('a cancel undoes the drain', async () => {
    await user.run('scale lab compute=1 --yes --no-setup --detach');
    await untilDraining('compute003');
    await user.run(`cancel ${(await latestOperation(user)).id}`);
    await untilState(user, 'cancelled');
    assert.match((await sinfo()).compute003, /^mixed/);
  });

  await t.test('a scale-down waits for a running job, which succeeds', async () => {
    const host = await hosts.host(user, 'compute003');
    const { finished } = user.start('scale lab compute=1 --yes --no-setup');
    await untilDraining('compute003');
    await host.run('touch /tmp/go');
    const { code, stderr } = await finished;
    assert.equal(code, 0, stderr);
    assert.equal(await stateOf(jobs.compute003), 'COMPLETED');
    assert.equal(host.running, false);
  });

  await t.test('--force ends a job, and a name that comes back works on its new machine', async () => {
    await user.run('scale lab compute=2 gpu_a=0 --yes --force');
    await until(jobs.gpu, 'NODE_FAIL');
    const names = Object.keys(await user.states('lab')).filter((name) => name.startsWith('compute'));
    assert.deepEqual(await srun('-N2 hostname'), names);
    assert.deepEqual(Object.keys(await sinfo()), names);
    assert.doesNotMatch(await login.run('cat /etc/hosts /etc/slurm/nodes.conf'), /gpu.a001/);
  });

  await t.test('a worker is drained to be powered off, and works again after a power-on', async () => {
    await (await hosts.host(user, 'compute002')).run('touch /tmp/go');
    await user.run('power off lab/compute002 --yes');
    assert.equal(await stateOf(jobs.compute002), 'COMPLETED');
    assert.match((await sinfo()).compute002, /^drained/);
    await user.run('power on lab/compute002 --yes');
    assert.deepEqual(await srun('-w compute002 hostname'), ['compute002']);
  });

  await t.test('a lease that ends over a running job closes the queue, and the job finishes', async () => {
    const host = await hosts.host(user, 'compute002');
    await host.run('rm -f /tmp/go');
    const job = await submit('-w compute002');
    await until(job, 'RUNNING');
    const end = async () => {
      await user.run('power on lab --for 1s --yes --no-setup');
      await eventually(async () => assert.match((await user.run('ls lab')).stdout, /lease: ended/));
      assert.deepEqual(await tick(), ['power off lab']);
    };
    await end();
    assert.deepEqual(await user.states('lab'), { login001: 'running', compute001: 'stopped', compute002: 'running' });
    const late = await submit('--mem=10', 'true');
    const { orders, notices } = await user.json('tick');
    assert.deepEqual([orders, (await sinfo()).compute002, await stateOf(late)], [[], 'draining', 'PENDING']);
    assert.match(notices[0].message, new RegExp(`compute002 still has job ${job} \\(ada\\)`));

    await user.run('extend lab 1h --yes');
    assert.deepEqual(await tick(), ['power on lab/compute[002]']);
    assert.match((await sinfo()).compute002, /^(mixed|allocated)/);
    await login.run('scancel $1', late);

    await end();
    await host.run('touch /tmp/go');
    await until(job, 'COMPLETED');
    await eventually(async () => assert.match((await sinfo()).compute002, /^drained/));
    assert.deepEqual(await tick(), ['power off lab']);
    assert.deepEqual(new Set(Object.values(await user.states('lab'))), new Set(['stopped']));
    await user.run('power on lab --yes');
    assert.deepEqual(await srun('-N2 hostname'), ['compute001', 'compute002']);
  });

  await t.test('a worker that is renamed works under its new name alone', async () => {
    await user.run('set lab/compute001 --name big --yes');
    assert.deepEqual(Object.keys(await sinfo()).toSorted(), ['big', 'compute002']);
    assert.deepEqual(await srun('-w big printenv SLURMD_NODENAME'), ['big']);
  });

  await t.test('a setup hides the old name, if its slurmd registered again before it was restarted', async () => {
    await login.run('scontrol update NodeName=compute001 State=RESUME');
    assert.deepEqual(Object.keys(await sinfo()).toSorted(), ['big', 'compute001', 'compute002']);
    await user.run('setup lab --yes');
    assert.deepEqual(Object.keys(await sinfo()).toSorted(), ['big', 'compute002']);
  });

  await t.test("a second setup changes nothing, not even someone's drain", async () => {
    await login.run('scontrol update NodeName=compute002 State=DRAIN Reason=fan');
    const { stdout, stderr } = await user.run('setup lab --yes');
    assert.match(stdout + stderr, /The setup changed nothing\./);
    assert.equal(await login.run('sinfo -h -n compute002 -p compute -o %E'), 'fan');
  });

  await t.test('a tick returns the idle pool to 0, and no waiting job is lost', async () => {
    // Autoscaling leaves a node that a person has named.
    await user.run('rm lab/big --yes --no-setup');
    await login.run('scontrol update NodeName=compute002 State=RESUME');
    await eventually(async () => assert.deepEqual(await tick(), ['rm lab/compute002']));
    assert.deepEqual(Object.keys(await user.states('lab')), ['login001']);
    assert.equal(await login.run('sinfo -hN'), '');
    stuck.push(await submit('-N4'));
    for (const job of stuck) assert.equal(await stateOf(job), 'PENDING');
    assert.deepEqual((await user.json('tick --plan')).orders[0].command, 'scale lab compute=4');
  });
});
