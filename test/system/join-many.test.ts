import { peakOf, startSimulatedWorkers } from '../fakes/hosts/simulated-workers.ts';
import assert from 'node:assert/strict';
import { test } from 'node:test';

test('many workers join over few processes, and over one login to the jump host', async (t) => {
  const { user, login, workers } = await startSimulatedWorkers(t);
  const { processes } = await peakOf(user, user.run('scale lab compute=120 --yes'));
  // Two for each of 32 logins, and the shell, the runner and their sessions on the controller.
  assert.ok(processes > 8 && processes < 80, String(processes));
  assert.equal(await workers.run('wc -l </tmp/logins; cut -d" " -f3 /tmp/logins | sort -u | wc -l'), '120\n120');
  assert.equal(
    await login.run('grep -c Accepted /run/sshd.log; ! grep -iE "MaxStartups|drop|no more sessions" /run/sshd.log'),
    '1',
  );
  assert.equal(await login.run('sinfo -h -N -p compute -o "%c %m" | uniq -c | xargs'), '120 2 950');
  assert.equal(await workers.run('grep -c compute /etc/hosts'), '120');
});
