import { hostsConfig, startHosts } from '../../fakes/hosts/hosts.ts';
import { setTimeout } from 'node:timers/promises';
import type { Host } from '../../fakes/hosts/host.ts';
import { eventually, type Lifetime } from '../../support/sandbox.ts';
import { prepareBare } from './bare.ts';

/** A real machine boots for longer than this, between the cloud's answer and its own. */
const bootMs = 4000;

const countsLogins = 'echo "echo >>/tmp/logins" >/etc/ssh/sshrc';

export const config = (workers: number, image = '') =>
  hostsConfig({
    login: 'groups: [slurm_master]',
    compute: `count: ${workers}, max: 20, autoscale: true, groups: [slurm_worker] ${image && `, image: ${image}`}`,
    more: '    vars: {home_shared: false}',
  });

/** A Slurm cluster on test hosts with two workers from a built image, which `bin` manages. */
export async function aSlurmLab(lifetime: Lifetime, bin: string) {
  const hosts = await startHosts(lifetime);
  const user = hosts.sandbox(config(2));
  user.command = [process.execPath, bin];
  await user.run('image build worker --template lab --pool compute --yes');
  user.configure(config(2, 'worker'));
  hosts.fleet.image = countsLogins;
  await user.run('up lab --yes');
  const login = await hosts.host(user, 'login001');
  let size = 2;

  async function resize(workers: number): Promise<void> {
    hosts.fleet.image = countsLogins;
    await user.run(`scale lab compute=${(size = workers)} --yes --force`);
  }

  /** Adds workers, each with a job waiting, and takes them away again. Gives the seconds until the last job has run. */
  async function timeJoin(count: number, by: 'muster' | 'bare'): Promise<{ seconds: number; oldLogins: number }> {
    const old = hosts.all();
    const oldWorkers = old.filter((host) => host !== login);
    const names = Array.from({ length: count }, (_, index) => `compute${String(size + index + 1).padStart(3, '0')}`);
    for (const host of oldWorkers) await host.run('rm -f /tmp/logins');
    for (const name of names) await login.run(`cd /tmp; sbatch -w ${name} --wrap 'date +%s%3N >/tmp/ran'`);

    hosts.fleet.image = 'rm /etc/rc2.d/S01ssh';
    const scaled = user.run(`scale lab compute=${size + count} --yes ${by === 'bare' ? '--no-setup' : ''}`);
    const fresh = (): Host[] => hosts.all().filter((host) => !old.includes(host));
    await eventually(() => fresh()[count - 1].printedKeys[0].length);
    const bare = by === 'bare' ? await scaled.then(() => prepareBare(user, names)) : undefined;
    const nameOf = new Map(
      bare && (await Promise.all(names.map(async (name) => [await hosts.host(user, name), name] as const))),
    );
    // Slurm schedules once a second, so the moment must not follow its beat.
    await setTimeout(bootMs + Math.random() * 1000);

    const answered = await Promise.all(
      fresh().map(async (host) => {
        const at = Number(await host.run('service ssh start >/dev/null 2>&1; date +%s%3N'));
        await bare?.join(nameOf.get(host)!);
        return at;
      }),
    );
    const waitForJob = 'until [ -s /tmp/ran ]; do sleep 0.5; done; cat /tmp/ran';
    const [, ...ran] = await Promise.all([
      scaled,
      ...fresh().map((host) => host.run(`timeout 300 sh -c '${waitForJob}'`)),
    ]);
    bare?.close();
    const logins = await Promise.all(oldWorkers.map((host) => host.run('cat /tmp/logins 2>/dev/null | wc -l')));
    await resize(size);
    return {
      seconds: Math.max(...ran.map((at, index) => Number(at) - answered[index])) / 1000,
      oldLogins: logins.reduce((sum, text) => sum + Number(text), 0),
    };
  }

  return { resize, timeJoin };
}
