import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { getPriority, setPriority } from 'node:os';
import { basename } from 'node:path';
import { text } from 'node:stream/consumers';
import { testFlags, withTypeScript } from './node.ts';
import { inOrder } from './order.ts';

const atOnce = 4;

const longest =
  `openstack join on-call store-race slurm unattended-slurm install gateways kubernetes crashes setup aws-edits faults aws-edit-crashes ssh mounts k3s
  doctor-slurm doctor-links doctor-scheduler jobs-slurm parallel-work
  local-crashes azure-crashes desktop cloudscale-crashes cloudscale-every-point
  stacks-aws stacks-azure life-cycle sabotages recovery slack-threads slack-access slack-running image-build kubernetes-scheduler
  shared-mounts aws-placement-faults aws-filesystem-faults aws-filesystems shell-clusters shell-operations dashboard-screen private-cloud-adoption opennebula-crashes opennebula-faults`
    .split(/\s+/)
    .map((name) => `system/${name}`);

/** More test hosts than this at once can take the machine down. */
const mostHosts = 15;
const usualHosts = 4;
const manyHosts: Record<string, number> = { gateways: 7, join: 7, 'on-call': 5, slurm: 5 };

function hostsOf(file: string): number {
  const usesHosts = readFileSync(file, 'utf8').includes('/fakes/hosts/');
  return usesHosts ? (manyHosts[basename(file, '.test.ts')] ?? usualHosts) : 0;
}

/** Runs each file in a process of its own, the longest first that there is room for, and ends with what each took. */
export async function runEach(files: readonly string[]): Promise<void> {
  const queue = inOrder(files, longest).map((file) => ({ file, hosts: hostsOf(file) }));
  const [first] = queue;
  const lines: string[] = [];
  const running = new Set<Promise<unknown>>();
  let room = mostHosts;
  while (queue.length > 0) {
    const index = running.size < atOnce ? queue.findIndex(({ hosts }) => hosts <= room) : -1;
    if (index < 0) await Promise.race(running);
    for (const next of index < 0 ? [] : queue.splice(index, 1)) {
      room -= next.hosts;
      const run: Promise<unknown> = runOne(next.file, next === first).then((line) => {
        lines.push(line);
        room += next.hosts;
        return running.delete(run);
      });
      running.add(run);
    }
  }
  await Promise.all(running);
  console.log(lines.toSorted().join('\n'));
}

async function runOne(file: string, isLongest: boolean): Promise<string> {
  const began = Date.now();
  const args = [...withTypeScript, ...testFlags, '--test', '--test-reporter=spec', '--test-timeout=2400000', file];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  // The longest sets the length of the whole run, so the others give way to it.
  if (!isLongest && child.pid !== undefined) setPriority(child.pid, Math.min(19, getPriority() + 5));
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, 'close')]);
  const seconds = Math.round((Date.now() - began) / 1000);
  const line = `${code === 0 ? 'passed' : 'FAILED'} ${String(seconds).padStart(5)} s  ${file}`;
  console.log(`${output}${line}\n`);
  if (code !== 0) process.exitCode = 1;
  return line;
}
