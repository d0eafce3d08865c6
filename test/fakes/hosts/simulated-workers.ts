import { hostsConfig, startHosts } from './hosts.ts';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import type { Lifetime, Sandbox } from '../../support/sandbox.ts';

const range = '10.0.240.0';

/** In place of sudo: it keeps the frame of each script that Muster sends, and gives a worker's answers. */
const sudo = `#!/bin/sh
answers='echo status: done; echo @hardware CPUs=2 Boards=1 SocketsPerBoard=1 CoresPerSocket=2 ThreadsPerCore=1 RealMemory=950; echo @memory 1000'
echo "$SSH_CONNECTION" >>/tmp/logins
grep --line-buffered '^) </dev/null; printf' | sed -u "s/^/($answers/" | sh`;

/**
 * A real controller, and one host that answers SSH at the address of every worker. So Muster's logins, its jump host and
 * its declaring are real, and no script runs on a worker.
 */
export async function startSimulatedWorkers(test: Lifetime) {
  const hosts = await startHosts(test);
  const user = hosts.sandbox(
    hostsConfig({
      login: 'groups: [slurm_master]',
      compute: 'count: 0, groups: [slurm_worker]',
      pools: '      many: {count: 1, size: t3.small}',
      more: '    vars: {home_shared: false}',
    }),
  );
  await user.run('up lab --yes');
  const [login, workers] = [await hosts.host(user, 'login001'), await hosts.host(user, 'many001')];
  await login.run(`ip route add ${range}/20 via ${workers.privateIp}
    service ssh stop; /usr/sbin/sshd -E /run/sshd.log`);
  await workers.run(
    `ip route add local ${range}/20 dev lo
    printf '%s\\n' "$1" | install /dev/stdin /usr/local/bin/sudo
    echo MaxStartups 200 >/etc/ssh/sshd_config.d/many.conf; service ssh restart`,
    sudo,
  );
  hosts.fleet.simulatedFrom = range;
  return { user, login, workers };
}

/** The most processes that a user has at once during `work`, and the most memory of all of them, in MB. */
export async function peakOf(user: Sandbox, work: Promise<unknown>): Promise<{ processes: number; megabytes: number }> {
  const peak = { processes: 0, megabytes: 0 };
  const read = (pid: string, file: string): string => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, 'utf8');
    } catch {
      return '';
    }
  };
  for (const ended = work.then(() => true); !(await Promise.race([ended, setTimeout(250, false)]));) {
    const own = readdirSync('/proc').filter((pid) => /^\d/.test(pid) && read(pid, 'environ').includes(user.home));
    const sizes = own.map((pid) => Number(/^Pss:\s+(\d+)/m.exec(read(pid, 'smaps_rollup'))?.[1] ?? 0) / 1024);
    peak.processes = Math.max(peak.processes, own.length);
    peak.megabytes = Math.max(
      peak.megabytes,
      sizes.reduce((sum, size) => sum + size, 0),
    );
  }
  return peak;
}
