import { hostsConfig, startHosts } from '../fakes/hosts/hosts.ts';
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { root } from '../support/sandbox.ts';

const script = ['functions.sh', 'roles/slurm/files/root-holes.sh']
  .map((file) => readFileSync(join(root, 'ansible', file), 'utf8'))
  .join('users=ben\n');

/** Has dpkg list package $1 at version $2, with the changelog $3. */
const relabel = `sed -i "/^Package: $1$/,/^$/s/^Version: .*/Version: $2/" /var/lib/dpkg/status
rm -f /usr/share/doc/$1/changelog.Debian.gz
mkdir -p /usr/share/doc/$1
echo "$3" | gzip >/usr/share/doc/$1/changelog.Debian.gz`;

/** Stands in for an rpm that has only slurm-slurmd, at version $1 and with the changelog $2. */
const rpm = `install /dev/stdin /usr/local/bin/rpm <<END
#!/bin/sh
case \\$* in *--changelog*) echo '$2' ;; *--queryformat*) echo $1 ;; *' slurm-slurmd') ;; *) exit 1 ;; esac
END`;

const config = (accounts: string) =>
  hostsConfig({
    login: `groups: [slurm_master], vars: {users_accounts: [${accounts}]}`,
    compute: 'count: 1, groups: [slurm_worker]',
    more: '    vars: {home_shared: false}',
  });

test('users without sudo get no Slurm that lets them become root, and no way in once they are unlisted', async (t) => {
  const hosts = await startHosts(t);
  const user = hosts.sandbox();
  const key = readFileSync(join(user.folder, '.ssh', 'id_ed25519.pub'), 'utf8').trim();
  const ben = `{name: ben, ssh_keys: ['${key}']}`;
  user.configure(config(ben));
  await user.run('up lab --yes --no-setup');
  const [login, worker] = [await hosts.host(user, 'login001'), await hosts.host(user, 'compute001')];
  const holes = async () => {
    const { code, stderr } = await worker.attempt('sh -c "$1"', script);
    assert.equal(code, stderr ? 1 : 0);
    return stderr.match(/(?<=CVE-)[\d-]+/g)?.join(' ') ?? stderr;
  };

  await t.test("a package is judged by the makers' releases, known backports and its changelog", async () => {
    await worker.run('cp /var/lib/dpkg/status /srv/status');
    assert.equal(await holes(), '');
    for (const [name, version, changelog, expected] of [
      ['slurmd', '21.08.5-2ubuntu1', '', '2022-29500 2022-29501 2023-41914'],
      ['slurmd', '21.08.5-2ubuntu1+esm1', '', '2023-41914'],
      ['slurmd', '21.08.5-2ubuntu1+esm9', 'Fix CVE-2023-41914', ''],
      ['slurmd', '20.11.7+really20.11.4-2', '', '2022-29500 2022-29501 2023-41914'],
      ['slurmd', '20.11.7+really20.11.4-2+deb11u1', '', '2023-41914'],
      ['slurmctld', '22.05.8-4', '', '2023-41914'],
      ['slurmd', '22.05.8-4+deb12u1', '', ''],
      ['slurmd', '23.02.3-2ubuntu1', '', '2023-41914 2023-49935'],
      ['slurmd', '23.11.4-1.2ubuntu5', '', ''],
      ['slurmd', '24.11.5-4', '', ''],
      ['munge', '0.5.15-2', '', '2026-25506'],
      ['munge', '0.5.18-1', '', ''],
    ]) {
      await worker.run(relabel, name, version, changelog);
      assert.equal(await holes(), expected, version);
      await worker.run('cp /srv/status /var/lib/dpkg/status');
    }
    await worker.run('mv /etc/debian_version /srv');
    for (const [version, changelog, expected] of [
      ['22.05.9-1.el9', '', '2023-41914'],
      ['22.05.9-2.el9', '- Fix CVE-2023-41914', ''],
      ['22.05.10-1.el9', '', ''],
    ]) {
      await worker.run(rpm, version, changelog);
      assert.equal(await holes(), expected, version);
    }
    await worker.run('rm /usr/local/bin/rpm; mv /srv/debian_version /etc');
  });

  const refusal = /ben could become root through slurmd 21\.08\.5-2ubuntu1 \(CVE-2022-29500/;
  await t.test('a hole keeps a worker from joining', async () => {
    await worker.run(relabel, 'slurmd', '21.08.5-2ubuntu1', '');
    assert.match((await user.run('setup lab --yes', 1)).stderr, refusal);
    await worker.run('! id ben && ! pgrep slurm');
  });

  await t.test(
    'a hole in a worker that runs keeps a new user off every node, with or without Ansible there',
    async () => {
      user.configure(config('{name: ben, sudo: true}'));
      await user.run('setup lab --yes');
      await worker.run('pgrep slurmd');
      user.configure(config('{name: ben}, {name: eve}'));
      for (const flags of ['', '--ansible-arg=-v']) {
        assert.match(
          (await user.run(`setup lab --yes ${flags}`, 1)).stderr,
          /ben, eve could become root through slurmd/,
        );
        for (const host of [login, worker]) await host.run('! id eve');
      }
      user.configure(config(ben));
    },
  );

  writeFileSync(join(user.folder, 'lab.conf'), (await user.run('ssh-config lab')).stdout);
  const logInAsBen = async () =>
    (
      await promisify(execFile)('ssh', ['-F', 'lab.conf', '-l', 'ben', 'lab.login001', 'id -un'], {
        cwd: user.folder,
        env: user.env,
      })
    ).stdout;

  await t.test('a mended package is set up', async () => {
    await worker.run('cp /srv/status /var/lib/dpkg/status');
    await user.run('setup lab --yes');
    await login.run('cd /tmp; runuser -u ben -- touch ~ben/thesis; srun --immediate=30 true');
    assert.equal(await logInAsBen(), 'ben\n');
  });

  await t.test('a user who leaves the list is locked out with their files kept, until they are back', async () => {
    // As on a node that an earlier release set up.
    await login.run('rm -r /var/lib/muster/users');
    const rerun = async (accounts: string) => {
      user.configure(config(accounts).replace('    vars: {home', '    setup: {playbook: users.yml}\n$&'));
      await user.run('setup lab --yes');
    };
    writeFileSync(
      join(user.folder, 'users.yml'),
      "[{hosts: login001, gather_subset: ['!all'], vars: {home_server: ''}, roles: [users]}]",
    );
    await rerun('');
    await assert.rejects(logInAsBen(), /expired/);
    await login.run('test -e ~ben/thesis');
    await rerun(ben);
    assert.equal(await logInAsBen(), 'ben\n');
  });
});
