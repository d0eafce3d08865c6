import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { MusterError } from '../../model/errors.ts';
import type { Template } from '../../model/template.ts';
import { printable } from '../../model/wording.ts';
import { builtInGroups, playbookOf } from './built-in.ts';
import { faultsOfGroupNames, faultsOfGroups } from './groups.ts';
import { inventoryOf } from './inventory.ts';
import { runPlaybook } from './process.ts';

const syntaxCheckMs = 15_000;

const programs = {
  'ansible-playbook': 'Install Ansible, as with `pipx install ansible-core`',
  ssh: "Install OpenSSH's client",
};

export function hasResume(template: Template): boolean {
  return existsSync(playbookOf(template, 'resume'));
}

/** Throws for whatever would keep a setup from running, and returns notes on what may. */
export async function checkSetup(template: Template): Promise<string[]> {
  const { pools, login, setup } = template;
  const playbook = playbookOf(template, 'setup');
  const notes: string[] = [];
  const faults = setup?.playbook === undefined ? faultsOfGroups(pools, builtInGroups()) : faultsOfGroupNames(pools);
  faults.push(...faultsOfPlaybook(playbook));
  for (const [program, fix] of Object.entries(programs)) {
    if (!isOnPath(program))
      faults.push(`Its setup needs ${program}, which is not on the PATH. ${fix}, or pass --no-setup.`);
  }
  if (!login) faults.push('Its setup needs a login. Add one, such as `login: {user: ubuntu, key: ~/.ssh/id_ed25519}`.');
  else if (!existsSync(login.key)) {
    if (process.env.SSH_AUTH_SOCK && existsSync(`${login.key}.pub`))
      notes.push(`There is no private key at ${login.key}, so the setup relies on your SSH agent to hold it.`);
    else faults.push(`login.key: There is no private key at ${login.key}. Put it there, or load it into an SSH agent.`);
  }
  if (faults.length === 0 && setup?.playbook !== undefined) faults.push(...(await faultsOfSyntax(template, playbook)));
  refuse(template, faults);
  return [...notes, ...notesOnWayIn(template)];
}

export function requirePlaybook(template: Template, playbook: string): void {
  refuse(template, faultsOfPlaybook(playbook));
}

function refuse({ name }: Template, faults: readonly string[]): void {
  if (faults.length > 0)
    throw new MusterError('config', printable(faults.map((fault) => `${name}: ${fault}`).join('\n')));
}

function faultsOfPlaybook(playbook: string): string[] {
  return isFile(playbook, constants.R_OK)
    ? []
    : [`setup.playbook: There is no playbook to read at ${playbook}. Put it there, or mend the path.`];
}

async function faultsOfSyntax(template: Template, playbook: string): Promise<string[]> {
  const cluster = { name: template.name, id: '', template, wanted: [] };
  const inventory = inventoryOf({ cluster, nodes: [], fresh: [], wayTo: () => ({ host: '', options: [] }) });
  const signal = AbortSignal.timeout(syntaxCheckMs);
  try {
    const { code, lastWords } = await runPlaybook({ template, playbook, inventory, flags: ['--syntax-check'], signal });
    // With no hosts yet, a sound playbook may name something that is not there.
    if (code === 0 || /undefined variable|is undefined/.test(lastWords)) return [];
    return [`setup.playbook: Ansible refuses ${playbook}. Mend it, or pass --no-setup.\n${lastWords}`];
  } catch (error) {
    if (signal.aborted) return [];
    throw error;
  }
}

function notesOnWayIn({ pools, network, access }: Template): string[] {
  if (access?.proxyCommand !== undefined) return [];
  if (!pools.some(({ publicIp, count }) => publicIp && count > 0))
    return [
      'No node has a public address, so the setup works only from inside the network. Give a pool public_ip, or set proxy_command.',
    ];
  if (network.sshFrom.length === 0)
    return ['network.ssh_from is empty, so the setup may not be let in. Add the range that you connect from.'];
  return [];
}

function isOnPath(program: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => isFile(join(folder, program), constants.X_OK));
}

function isFile(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
