// Real Slurm. A server on the worker's own loopback stands in for the metadata service.
import { hostsConfig, startHosts } from '../fakes/hosts/hosts.ts';
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from '../support/sandbox.ts';

const metadata = `cat >/run/metadata.py <<'END'
import http.server, os
class Handler(http.server.BaseHTTPRequestHandler):
    def answer(self, code, text=""):
        self.send_response(code); self.end_headers(); self.wfile.write(text.encode())
    def do_PUT(self):
        self.answer(200 if self.headers["X-aws-ec2-metadata-token-ttl-seconds"] else 400, "token")
    def do_GET(self):
        if self.headers["X-aws-ec2-metadata-token"] != "token": return self.answer(401)
        open("/run/asked", "w").close()
        has_notice = self.path == "/latest/meta-data/spot/instance-action" and os.path.exists("/run/notice")
        self.answer(200 if has_notice else 404, '{"action": "terminate"}')
http.server.HTTPServer(("127.0.0.1", 8169), Handler).serve_forever()
END
setsid python3 /run/metadata.py </dev/null >/dev/null 2>&1 &`;

test('a spot worker that is given notice is drained, and its job runs again on the next machine', async (t) => {
  const hosts = await startHosts(t);
  const user = hosts.sandbox(
    hostsConfig({
      login: 'groups: [slurm_master, slurm_worker]',
      compute: 'count: 1, spot: true, groups: [slurm_worker]',
      more: `    vars: {home_shared: false, spot_metadata_url: 'http://127.0.0.1:8169'}`,
    }),
  );
  await user.run('up lab --yes');
  const [login, worker] = [await hosts.host(user, 'login001'), await hosts.host(user, 'compute001')];
  await login.run('test ! -e /etc/init.d/muster-spot');
  const job = (id: string) => login.run(`squeue --noheader --jobs=${id} --format='%T %N'`);
  const state = () => login.run("sinfo --noheader --nodes=compute001 --partition=compute --format='%T|%E'");
  const submit = (flags: string, script = 'sleep 600') =>
    login.run(`cd /tmp; sbatch --parsable --partition=compute --mem=10 --oversubscribe ${flags} --wrap '${script}'`);

  await worker.run(metadata);
  // The last task has the array's own number, and the first ends at once.
  const array = await submit('--array=0-1%1', 'sleep ${SLURM_ARRAY_TASK_ID}000');
  const [again, once] = [`${array}_1`, await submit('--no-requeue')];
  for (const id of [again, once]) await eventually(async () => assert.equal(await job(id), 'RUNNING compute001'));
  await eventually(() => worker.run('test -e /run/asked'));
  assert.doesNotMatch(await state(), /drain/);

  await worker.run('touch /run/notice');
  await eventually(async () => assert.equal(await job(again), 'PENDING'));
  assert.equal(await state(), 'draining|muster: spot notice');
  assert.equal(await job(once), 'RUNNING compute001');
  assert.match(await login.run(`scontrol show job ${array}_0`), /JobState=COMPLETED/);
  assert.match((await user.run('doctor lab')).stdout, /taking this spot machine back/);

  await login.run(`scancel ${once}`);
  await user.run('rebuild lab/compute001 --yes --force');
  // Slurm holds a requeued job back for two minutes.
  await login.run(`scontrol update JobId=${again} StartTime=now`);
  await eventually(async () => assert.equal(await job(again), 'RUNNING compute001'));
  assert.match(await login.run(`scontrol show job ${again}`), /Restarts=1/);
});
