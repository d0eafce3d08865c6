import { join } from 'node:path';
import type { IniTranslation } from '../../cloud/config/ini-translation.ts';
import type { Mapping, IniValue } from '../../cloud/config/ini-value.ts';
import type { Stanza } from '../../cloud/config/stanza.ts';
import { holdsSecret } from '../../model/secrets.ts';
import { builtIn } from '../built-in.ts';
import { isSecret, settingsUnder } from './vars.ts';

const renamedGroups = new Map(
  Object.entries({
    condor_worker: ['condor_workers'],
    glusterfs_client: ['gluster_client'],
    glusterfs_server: ['gluster_data'],
    gridengine_worker: ['gridengine_clients'],
    slurm_worker: ['slurm_clients', 'slurm_workers'],
    torque_master: ['maui_master', 'pbs_master'],
    torque_worker: ['pbs_clients'],
  }).flatMap(([current, olds]) => olds.map((old) => [old, current] as const)),
);

export function groupsOf(kind: string, setup: Stanza): IniValue[] {
  const key = `${kind}_groups`;
  const groups = new Map<string, IniValue>();
  if (!setup.entry(key)) setup.missing(key, 'common');
  for (const group of setup.get(key)?.items ?? []) {
    const current = renamedGroups.get(group.value);
    if (current) setup.warn(group.entry, `${group.value} is an old name, which still works. Rename it to ${current}.`);
    groups.set(current ?? group.value, group.as(current ?? group.value));
  }
  return [...groups.values()];
}

/** A template's `setup`, and those of Ansible's settings that are secrets, by their variables' names. */
export function translateSetup(
  translation: IniTranslation,
  setup: Stanza,
): { keys: Mapping; secrets: [string, IniValue][] } {
  const provider = setup.get('provider');
  if (provider && provider.value !== 'ansible')
    setup.fail(provider.entry, 'The only setup provider is ansible. Write that, or remove the line.');
  setup.respell('ssh_pipelining', 'ansible_ssh_pipelining');
  setup.respell('ansible_module_dir', 'ansible_library');
  const eatmydata = 'Muster never installs packages through eatmydata';
  setup.idle({ slow_but_safer: eatmydata, safe_but_slower: eatmydata });

  const own = ['command', 'extra_args', 'ssh_pipelining', 'module_dir', 'library'];
  const others = settingsUnder(setup, 'ansible_').filter(
    ([name]) => !own.includes(name) && !/_groups$|^var_/.test(name),
  );
  const isHidden = ([name, setting]: [string, IniValue]): boolean => !name.includes('ask_') && isSecret(name, setting);
  const [pipelining, library] = [setup.flag('ansible_ssh_pipelining'), setup.get('ansible_library')];
  const extraArgs = setup.keptText('ansible_extra_args');
  const [, secret] =
    [...(extraArgs?.value ?? '').matchAll(/\b(\w{1,64})=([^\s'"]*)/g)].find(([, name = '', value]) =>
      holdsSecret(name, value),
    ) ?? [];
  if (extraArgs && secret !== undefined)
    setup.fail(
      extraArgs.entry,
      `This goes on a command line, so it cannot hold ${secret}. Move that to \`global_var_${secret}\`.`,
    );
  const { playbooks } = translation;
  const keys = {
    elasticluster: playbooks === undefined ? 'true' : { playbooks },
    playbook: playbookOf(setup, playbooks),
    command: setup.get('ansible_command'),
    extra_args: extraArgs?.value.trim() ? extraArgs : undefined,
    pipelining,
    ansible: {
      ...Object.fromEntries(others.filter((other) => !isHidden(other))),
      ssh_pipelining: pipelining,
      library: library?.as(library.value.replaceAll(',', ':')),
    },
  };
  return { keys, secrets: others.filter(isHidden).map(([name, setting]) => [`ansible_${name}`, setting]) };
}

function playbookOf(setup: Stanza, playbooks: string | undefined): IniValue | string | undefined {
  const path = setup.path('playbook_path');
  if (playbooks !== undefined) return path ?? join(playbooks, 'main.yml');
  if (!path?.value.startsWith(`${builtIn('')}/`)) return path;
  const isMain = path.value === builtIn('main.yml');
  const instead = isMain ? "Muster's own playbook is used" : 'this will not be found';
  setup.warn(
    path.entry,
    `ElastiCluster's playbooks do not come with Muster, so ${instead}. To use them, set ELASTICLUSTER_PLAYBOOKS to their folder.`,
  );
  return isMain ? undefined : path;
}
