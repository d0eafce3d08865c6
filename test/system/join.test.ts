import { hostsConfig, startHosts } from '../fakes/hosts/hosts.ts';
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import type { Host } from '../fakes/hosts/host.ts';
import { eventually } from '../support/sandbox.ts';

const config = (vars = '') =>
  hostsConfig({
    login: 'groups: [slurm_master]',
    compute: `count: 1, max: 9, autoscale: true, groups: [slurm_worker], vars: {${vars}}`,
    pools: '      submit: {count: 1, size: t3.small, groups: [slurm_submit]}',
    more: `    vars:
      home_shared: no
      time_zone: Asia/Tokyo
      slurm_extra_conf: ['SchedulerParameters=sched_interval=30,batch_sched_delay=0']
      users_accounts: [{name: ada, sudo: yes, shell: /bin/sh, ssh_keys: ['ssh-ed25519 AAAA it''s $(touch /tmp/run)']}]`,
  });

const countsLogins = 'echo "echo >>/tmp/logins" >/etc/ssh/sshrc';
const program = (name: string, text: string) =>
  `install /dev/stdin /usr/local/bin/${name} <<'END'\n#!/bin/sh\n${text}\nEND`;
/** The package slurmd is missing until apt has run, which lasts until there is /tmp/go. */
const lacksSlurmd = [
  program('dpkg-query', '[ -e /srv/installed ] && exec /usr/bin/dpkg-query "$@"'),
  program(
    'apt-get',
    '[ $1 = update ] && exit; echo "$*" >>/srv/apt; until [ -e /tmp/go ]; do sleep 0.2; done; touch /srv/installed',
  ),
].join('\n');

test("Slurm's workers join by themselves, without Ansible, and leave the other nodes alone", async (t) => {
  const hosts = await startHosts(t);
  const { fleet } = hosts;
  const user = hosts.sandbox(config());
  const played = join(user.folder, 'played');
  const gate = join(user.folder, 'gate');
  const wrapper = `#!/bin/sh\ntouch ${played}\nwhile [ -e ${gate} ]; do sleep 0.2; done\nexec /usr/bin/ansible-playbook "$@"\n`;
  writeFileSync(join(user.folder, 'ansible-playbook'), wrapper, { mode: 0o755 });
  user.env.PATH = `${user.folder}:${user.env.PATH}`;

  await t.test('at the first setup, a worker installs its packages while the controller is prepared', async () => {
    fleet.image = `${countsLogins}\n${lacksSlurmd}`;
    writeFileSync(gate, '');
    const up = user.run('up lab --yes');
    const worker = await eventually(() => hosts.host(user, 'compute001'));
    assert.match(await eventually(() => worker.run('cat /srv/apt')), /^install .* tzdata munge slurm-client slurmd$/);
    rmSync(gate);
    for (const host of hosts.all()) await host.run('touch /tmp/go');
    await up;
    assert.equal(await worker.run('wc -l </srv/apt'), '1');
    fleet.image = countsLogins;
  });

  const [login, first, submit] = await Promise.all(
    ['login001', 'compute001', 'submit001'].map((name) => hosts.host(user, name)),
  );
  const logins = async (host: Host) => Number(await host.run('cat /tmp/logins 2>/dev/null | wc -l'));
  const daemons = (host: Host) => host.run('cat /run/muster-nodes.pid /run/munge/munged.pid /run/slurm*d.pid || true');
  const listed = () => login.run('sinfo -hN -o "%N %T" | paste -sd,');
  /** Runs a job across nodes. A batch script's srun starts it from the first of them. */
  const across = async (names: string[], from = submit) => {
    const job = await from.run(`cd /tmp; sbatch --parsable -w ${names.join()} -o /tmp/out --wrap 'srun hostname'`);
    await eventually(async () => assert.equal(await from.run(`squeue -h -t all -j ${job} -o %T`), 'COMPLETED'));
    const outputs = await Promise.all(
      hosts.all().map((host) => host.run('sort /tmp/out 2>/dev/null || true; rm -f /tmp/out')),
    );
    assert.deepEqual(outputs.filter(Boolean), [names.toSorted().join('\n')]);
  };
  /** Asserts that `work` runs no Ansible, logs in to no old node but the controller, and restarts nothing there. */
  async function undisturbed(work: () => Promise<unknown>): Promise<void> {
    const state = () => Promise.all([first, submit].map(async (host) => [await logins(host), await daemons(host)]));
    const before = await state();
    rmSync(played, { force: true });
    await work();
    assert.deepEqual([await state(), existsSync(played)], [before, false]);
  }
  const newest = (old: Host[]) => hosts.all().filter((host) => !old.includes(host));

  await t.test('a new worker takes one login, and the old nodes learn its name', async () => {
    const controller = await daemons(login);
    await undisturbed(() => user.run('scale lab compute=2 --yes'));
    const second = await hosts.host(user, 'compute002');
    assert.deepEqual([await logins(second), await daemons(login)], [1, controller]);
    for (const host of [first, submit])
      assert.match(await host.run('getent hosts compute002'), new RegExp(`^${second.privateIp} `));
    await across(['compute001', 'compute002']);
    assert.equal(
      await second.run('date +%Z; id -u ada; test ! -e /tmp/run; tail -n 2 ~ada/.ssh/authorized_keys'),
      `JST\n${await login.run('id -u ada')}\nssh-ed25519 AAAA it's $(touch /tmp/run)\n# END Muster`,
    );
  });

  await t.test('Ansible finds nothing to change on a worker that joined without it', async () => {
    const { stdout, stderr } = await user.run('setup lab --yes --ansible-arg=-v');
    assert.match(stderr, /Run the workers ok 2/);
    assert.match(stdout, /changed nothing/, stderr);
  });

  await t.test("the controller's key is in no file of the admin's", async () => {
    const key = await login.run('base64 -w0 /etc/munge/munge.key');
    assert.equal(
      await first.run('base64 -w0 /etc/munge/munge.key; stat -c " %U %a" /etc/munge/munge.key'),
      `${key} munge 600`,
    );
    user.command.unshift('sh', '-c', `grep -rlF ${key} . || true`);
    const { stdout } = await user.run('').finally(() => user.command.splice(0, 3));
    assert.equal(stdout, '');
  });

  await t.test('a name that comes back at another address works, as does a name that no node knew', async () => {
    const former = await hosts.host(user, 'compute002');
    await undisturbed(async () => {
      await user.run('scale lab compute=1 --yes');
      await eventually(() => first.run('! getent hosts compute002'));
      await user.run('add lab/compute --name a-big --yes');
      await user.run('scale lab compute=3 --yes');
    });
    const name = Object.keys(await user.states('lab')).find((other) => /^compute00[2-9]/.test(other))!;
    assert.equal((await hosts.host(user, 'a-big')).privateIp, former.privateIp);
    await across(['a-big', 'compute001', name]);
    await across(['compute001', name], first);
    await user.run(`rm lab/a-big lab/${name} --yes`);
  });

  await t.test('a worker that is slow to answer holds up no other', async () => {
    const old = hosts.all();
    fleet.image = `${countsLogins}\nrm /etc/rc2.d/S01ssh`;
    await undisturbed(async () => {
      const scaled = user.run('scale lab compute=3 --yes');
      const [quick, slow] = await eventually(() =>
        Promise.all(['compute002', 'compute003'].map((name) => hosts.host(user, name))),
      );
      await eventually(() => quick.run('service ssh start'));
      await eventually(async () => assert.match(await listed(), /compute002 idle$/));
      await slow.run('service ssh start');
      await scaled;
    });
    fleet.image = countsLogins;
    assert.deepEqual(await Promise.all(newest(old).map(logins)), [1, 1]);
  });

  await t.test('nor does one that the cloud is slow to start, at a launch or a power-on', async () => {
    const old = hosts.all();
    for (const command of ['scale lab compute=5', 'power on lab/compute']) {
      fleet.isPending = (host) => host.running && host === newest(old)[0];
      await undisturbed(async () => {
        const done = user.run(`${command} --yes`);
        await eventually(async () => assert.match(await listed(), /compute00[45] idle(,|$)/));
        fleet.isPending = () => false;
        await done;
      });
      assert.match(await listed(), /compute004 idle,compute005 idle$/);
      assert.deepEqual(await Promise.all(newest(old).map(logins)), [1, 1]);
      if (command.startsWith('scale')) await user.run('power off lab/compute004 lab/compute005 --yes');
    }
    await user.run('scale lab compute=1 --yes');
  });

  await t.test(
    'a worker with other hardware is declared before it starts, and a job runs on through that',
    async () => {
      const job = await login.run(`cd /tmp; sbatch --parsable -w compute001 --wrap 'sleep 600'`);
      fleet.image = `mknod /dev/nvidia0 c 1 7`;
      await undisturbed(() => user.run('scale lab compute=2 --yes'));
      assert.equal(await submit.run('cd /tmp; srun --immediate=30 --gres=gpu:1 hostname'), 'compute002');
      assert.equal(await login.run(`squeue -h -j ${job} -o %T; scancel ${job}`), 'RUNNING');
      await user.run('rm lab/compute002 --yes');
    },
  );

  await t.test('a failure names the worker and the task, and the next setup repeats only that worker', async () => {
    fleet.image = 'mv /usr/share/zoneinfo/Asia/Tokyo /srv';
    const { stderr } = await user.run('scale lab compute=2 --yes', 1);
    assert.match(
      stderr,
      /1 of 1 compute nodes did not join \(compute002\)\.\nAt "Set the time": There is no time zone "Asia\/Tokyo"/,
    );
    assert.equal((await user.json('ls lab')).clusters[0].state, 'degraded');
    fleet.image = countsLogins;
    await (await hosts.host(user, 'compute002')).run('mv /srv/Tokyo /usr/share/zoneinfo/Asia');
    await undisturbed(() => user.run('scale lab compute=3 --yes'));
    assert.equal((await user.json('ls lab')).clusters[0].state, 'ready');
    await across(['compute001', 'compute002', 'compute003']);
  });

  await t.test('a wrong account, or a login without sudo, is named', async () => {
    for (const [accounts, message] of [
      ['[ada]', /At "Add the users": Each of users_accounts needs a name.* One has "ada"/],
      ['[{name: bob}, {name: "x; id", sudo: true}]', /One is named "x; id"/],
    ] as const) {
      user.configure(config(`users_accounts: ${accounts}`));
      assert.match((await user.run('setup lab --yes', 1)).stderr, message);
      await first.run('! id bob && grep ^ada /etc/sudoers.d/muster-users');
    }
    user.configure(config());
    await first.run('mv /etc/sudoers.d/90-cloud-init-users /srv');
    assert.match(
      (await user.run('up lab --yes --update', 1)).stderr,
      /\(compute001\)\.\n.*needs sudo with no password/,
    );
    await first.run('mv /srv/90-cloud-init-users /etc/sudoers.d');
    await user.run('up lab --yes');
  });

  await t.test('a node that cannot follow the list of nodes fails its setup', async () => {
    await login.run(
      `nft 'table ip test { chain in { type filter hook input priority 0; tcp dport 301 tcp flags syn reject; }; }'`,
    );
    assert.match((await user.run('scale lab submit=2 --yes', 1)).stderr, /does not answer on port 301/);
    await login.run('nft delete table ip test');
    await user.run('scale lab submit=1 --yes');
  });

  await t.test('a failure on a node that is no server keeps no worker from joining', async () => {
    await submit.run('mv /usr/share/zoneinfo/Asia/Tokyo /srv');
    assert.match((await user.run('setup lab --yes', 1)).stderr, /failed on submit001[^]*join compute: 3\/3/);
    await submit.run('mv /srv/Tokyo /usr/share/zoneinfo/Asia');
    await user.run('up lab --yes');
  });

  await t.test('a cluster that an earlier release set up is set up whole, once', async () => {
    const file = join(user.home, 'clusters', 'lab.json');
    writeFileSync(file, readFileSync(file, 'utf8').replace(/,\s*"servers": ?"\w+"/, ''));
    const before = await logins(first);
    assert.match((await user.run('scale lab compute=2 --yes')).stdout, /playbook on every node/);
    assert.ok((await logins(first)) > before);
    await undisturbed(() => user.run('scale lab compute=1 --yes'));
  });

  await t.test('workers follow a controller that has been rebuilt', async () => {
    await user.run('rebuild lab/login001 --yes --force --erase-shared');
    await undisturbed(() => user.run('scale lab compute=2 --yes'));
    await across(['compute001', 'compute002']);
  });

  await t.test("a user's playbook still runs on every node, and can use the role by itself", async () => {
    mkdirSync(join(user.folder, 'roles', 'hosts', 'tasks'), { recursive: true });
    writeFileSync(join(user.folder, 'roles', 'hosts', 'tasks', 'main.yml'), '[{raw: echo >>/srv/played}]');
    writeFileSync(
      join(user.folder, 'site.yml'),
      '[{hosts: all, gather_facts: false, roles: [hosts, hostname, slurm]}]',
    );
    user.configure(`${config()}\n    setup: {playbook: site.yml}`);
    await user.run('setup lab --yes');
    await user.run('scale lab compute=3 --yes');
    assert.equal(await first.run('wc -l </srv/played'), '2');
    await across(['compute001', 'compute003']);
  });
});
