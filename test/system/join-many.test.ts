import { peakOf, startSimulatedWorkers } from '../fakes/hosts/simulated-workers.ts';
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

test('many workers join over few processes, and over one login to the jump host', async (t) => {
  const { user, login, workers } = await startSimulatedWorkers(t);
  const { processes } = await peakOf(user, user.run('scale lab compute=120 --yes'));
  // Two for each of 32 logins, and the shell, the runner and their sessions on the controller.
  assert.ok(processes > 8 && processes < 80, String(processes));
  assert.equal(await workers.run('wc -l </tmp/logins; cut -d" " -f3 /tmp/logins | sort -u | wc -l'), '120\n120');
  await login.run('! grep -iE "MaxStartups|drop|no more sessions" /run/sshd.log');
  // One for the setup, and one for workers that ran while the cloud was starting others.
  assert.match(await login.run('grep -c Accepted /run/sshd.log'), /^[12]$/);
  assert.equal(await login.run('sinfo -h -N -p compute -o "%c %m" | uniq -c | xargs'), '120 2 950');
  assert.equal(await workers.run('grep -c compute /etc/hosts'), '120');

  await t.test('Ansible, which keeps a connection to each host, is given a hundred at a time', async () => {
    const script = `#!/bin/sh\n$3 >>${user.folder}/plays; echo >>${user.folder}/plays; echo '{"kind":"end","failed":[]}' >&4`;
    writeFileSync(join(user.folder, 'ansible-playbook'), script, { mode: 0o755 });
    user.env.PATH = `${user.folder}:${user.env.PATH}`;
    await user.run('setup lab --yes --ansible-arg=-v');
    const plays = readFileSync(join(user.folder, 'plays'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    assert.deepEqual(
      plays.map(({ all, muster_new, slurm_master }) => [all.hosts.length, muster_new.hosts.length, slurm_master.hosts]),
      [
        [100, 100, ['login001']],
        [23, 22, ['login001']],
      ],
    );
  });
});
