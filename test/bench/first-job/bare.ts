import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Sandbox } from '../../support/sandbox.ts';

const script = readFileSync(join(import.meta.dirname, 'bare.sh'), 'utf8');
const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/**
 * Does what can be done while nodes boot, as Muster does: opens the way through the login node, tells the controller of
 * the addresses, and fetches its files. Gives a function that joins a node over one login.
 */
export async function prepareBare(user: Sandbox, names: string[], { mountsHome = false, first = ':' } = {}) {
  const { nodes } = (await user.json('ls lab')).clusters[0];
  const addressOf = (name: string) => nodes.find((node: any) => node.name === name).privateIp;
  const [config, socket] = ['bare.conf', 'bare.socket'].map((name) => join(user.folder, name));
  const jump = `Host lab.compute*\n  ProxyCommand ssh -F ${config} -W %h:%p lab.login001\n  LogLevel ERROR`;
  const shared = `Host lab.login001\n  ControlPath ${socket}`;
  writeFileSync(config, `${jump}\n${shared}\n${(await user.run('ssh-config lab')).stdout}`);
  const master = user.adopt(spawn('ssh', ['-F', config, '-M', 'lab.login001', 'echo; cat'], { env: user.env }));
  await once(master.stdout, 'data');

  const ssh = (node: string, command: string, input?: Buffer) => {
    const running = promisify(execFile)('ssh', ['-F', config, `lab.${node}`, command], {
      env: user.env,
      encoding: 'buffer',
    });
    running.child.stdin!.on('error', () => {}).end(input);
    return running;
  };
  const exporting = (name: string) => `sudo exportfs -o rw,no_root_squash,no_subtree_check ${addressOf(name)}:/home`;
  const { stdout: files } = await ssh(
    'login001',
    [
      ...names.map((name) => `sudo scontrol update NodeName=${name} NodeAddr=${addressOf(name)}`),
      ...(mountsHome ? names.map(exporting) : []),
      'cd / && sudo tar -c etc/munge/munge.key etc/slurm/*.conf',
    ].join(' && '),
  );
  const hosts = ['127.0.0.1 localhost', ...nodes.map((node: any) => `${node.privateIp} ${node.name}`)].join('\n');
  const words = (name: string) => [`${first}\n${script}`, 'bare', name, hosts, ...(mountsHome ? ['login001'] : [])];
  return {
    join: (name: string) => ssh(name, `sudo sh -c ${words(name).map(quote).join(' ')}`, files),
    close: () => master.stdin.end(),
  };
}
