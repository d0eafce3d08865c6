import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parse, stringify } from 'yaml';
import { aComputer } from '../fakes/local/computer.ts';
import { eventually, type Lifetime, root, Sandbox } from '../support/sandbox.ts';

export const minutes = (count: number) => count * 60_000;

/** Someone with no SSH key, who has run `muster init slurm --provider local`. Their `debian-12` is `disk`. */
export async function aLab(lifetime: Lifetime, disk: string, edit: (lab: any) => unknown, env = {}) {
  const computer = await aComputer(lifetime, disk);
  const user = new Sandbox(lifetime, undefined, env);
  const config = join(user.folder, 'muster.yaml');
  rmSync(join(user.folder, '.ssh'), { recursive: true });
  await user.run('init slurm --provider local');
  // As for the test hosts, these spare Ansible work that would take a core from the machines.
  writeFileSync(join(user.folder, '.ansible.cfg'), '[defaults]\ninternal_poll_interval = 0.05\n');
  const callbacks = join(user.folder, '.ansible', 'plugins', 'callback');
  mkdirSync(callbacks, { recursive: true });
  symlinkSync(join(root, 'test', 'fakes', 'hosts', 'module_payloads.py'), join(callbacks, 'module_payloads.py'));

  function configure(change: (lab: any) => unknown): void {
    const content = parse(readFileSync(config, 'utf8'));
    Object.assign(content.clouds.main, computer.cloud.settings);
    change(content.templates.lab);
    user.configure(stringify(content));
  }
  configure((lab) => {
    // Tests send nothing beyond this machine.
    lab.network.nat = false;
    lab.pools.login.volumes.home.size = 1;
    edit(lab);
    for (const pool of Object.values<any>(lab.pools)) pool.disk = 3;
  });

  /** Runs a shell script on a node, as the login user. */
  async function attempt(node: string, script: string) {
    const saved = user.command;
    user.command = [...saved, 'ssh', `lab/${node}`, '--', script];
    const { finished } = user.start('');
    user.command = saved;
    return finished;
  }

  async function sh(node: string, script: string): Promise<string> {
    const { code, stdout, stderr } = await attempt(node, script);
    assert.equal(code, 0, `${node}: ${script}\n${stdout}${stderr}`);
    return stdout.trim();
  }

  /** Runs a command. If it fails, the error has the end of each console. */
  async function muster(line: string, code = 0) {
    return user.run(line, code).catch((error) => {
      const logs = readdirSync(computer.folder, { recursive: true, encoding: 'utf8' });
      for (const log of logs.filter((name) => name.endsWith('console.log')))
        error.message += `\n${log}:\n${readFileSync(join(computer.folder, log), 'utf8').slice(-1500)}`;
      throw error;
    });
  }

  /** Repeats a script until it succeeds, as on a node that is booting. */
  const until = (node: string, script: string, limitMs = minutes(8)) =>
    eventually(() => sh(node, script).catch(pauseAndThrow), limitMs);

  /** Passes once a job on the worker reads a file of the shared home, and finds the other nodes by name. */
  async function runsJobs(worker = 'compute001'): Promise<void> {
    const word = randomUUID();
    const checks = `grep -q ${word} ~/word && getent hosts login001 ${worker} | grep -c ^10`;
    const job = `timeout 120 srun --immediate=20 -p compute -w ${worker} sh -c '${checks}'`;
    assert.equal(await until('login001', `timeout 120 sh -c 'echo ${word} >~/word' && ${job}`), '2');
  }

  return { computer, user, configure, attempt, sh, until, muster, runsJobs };
}

/** Each try costs an emulated machine a second or more. */
async function pauseAndThrow(error: unknown): Promise<never> {
  await setTimeout(4000);
  throw error;
}

export type Lab = Awaited<ReturnType<typeof aLab>>;
