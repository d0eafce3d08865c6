import { statSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { inheritable } from '../../../base/environment.ts';
import { MusterError } from '../../../base/errors.ts';
import { readSettingsFile } from '../../../base/text-file.ts';
import { withHome } from '../../../base/tilde.ts';
import { builtIn, playbookOf } from '../../../config/built-in.ts';
import type { Template } from '../../../model/template.ts';
import { playsAsElasticluster } from './elasticluster.ts';

/** By their keys in ansible.cfg. */
const defaults = {
  forks: ['ANSIBLE_FORKS', '25'],
  pipelining: ['ANSIBLE_PIPELINING', 'true'],
  retry_files_enabled: ['ANSIBLE_RETRY_FILES_ENABLED', 'false'],
  interpreter_python: ['ANSIBLE_PYTHON_INTERPRETER', 'auto_silent'],
} as const;

/**
 * What Ansible is started with. A setting comes from the template, else `inherited`, else ansible.cfg, else Muster.
 * ElastiCluster had the first two the other way round.
 */
export function environmentFor(template: Template, inherited: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const own = template.setup?.environment ?? {};
  const { elasticluster } = template.setup ?? {};
  const given = elasticluster ? { ...own, ...inheritable(inherited) } : { ...inheritable(inherited), ...own };
  const folder = dirname(playbookOf(template, 'setup'));
  const file = [
    (elasticluster ? given : own).ANSIBLE_CONFIG,
    'ansible.cfg',
    inherited.ANSIBLE_CONFIG,
    '~/.ansible.cfg',
    '/etc/ansible/ansible.cfg',
  ]
    .flatMap((path) => (path === undefined ? [] : [from(folder, path)]))
    .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
  const refusal = (reason: string): Error => new MusterError('config', `Cannot read ${file}: ${reason}`);
  // A variable would override the file, so the file has to be asked first.
  const text = file === undefined ? '' : readSettingsFile(file, refusal);
  const configured = (key: string): string | undefined =>
    new RegExp(`^${key}[ \\t]*[=:](.*?)([ \\t];.*)?$`, 'im').exec(text)?.[1]?.trim();
  const searchPath = (variable: string, key: string, kind: string): string[] =>
    given[variable]?.split(delimiter) ??
    configured(key)
      ?.split(delimiter)
      .map((path) => (path.startsWith('$') ? path : from(dirname(file ?? folder), path))) ?? [
      `~/.ansible/${kind}`,
      `/usr/share/ansible/${kind}`,
      `/etc/ansible/${kind}`,
    ];
  const asThere = playsAsElasticluster(template);
  const roots = asThere ? [folder, ...(elasticluster?.playbooks === undefined ? [] : [elasticluster.playbooks])] : [];
  const besides = roots.flatMap((root) => [join(root, 'roles'), root]);
  const usual = searchPath('ANSIBLE_ROLES_PATH', 'roles_path', 'roles');
  const roles = given.ANSIBLE_ROLES_PATH === undefined ? [...besides, ...usual] : [...usual, ...besides];

  return {
    ...(asThere && { ANSIBLE_ANY_ERRORS_FATAL: 'true', ANSIBLE_TIMEOUT: '120' }),
    ...Object.fromEntries(Object.entries(defaults).flatMap(([key, setting]) => (configured(key) ? [] : [setting]))),
    ...given,
    ANSIBLE_CONFIG: file,
    ANSIBLE_ROLES_PATH: [...new Set(roles), builtIn('roles')].join(delimiter),
    ANSIBLE_ACTION_PLUGINS: [
      builtIn('action_plugins'),
      ...searchPath('ANSIBLE_ACTION_PLUGINS', 'action_plugins', 'plugins/action'),
    ].join(delimiter),
    ANSIBLE_CALLBACK_PLUGINS: [
      builtIn('plugins/callback'),
      ...searchPath('ANSIBLE_CALLBACK_PLUGINS', 'callback_plugins', 'plugins/callback'),
    ].join(delimiter),
    ANSIBLE_HOST_KEY_CHECKING: 'true',
    // Otherwise an inventory that cannot be read makes a run on no hosts, which succeeds.
    ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: 'true',
    ANSIBLE_NOCOLOR: 'true',
    ANSIBLE_FORCE_COLOR: 'false',
    // Ansible refuses a locale that is not UTF-8, and one that is not installed.
    LC_ALL: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
    SSH_ASKPASS_REQUIRE: 'never',
  };
}

function from(folder: string, path: string): string {
  return resolve(folder, withHome(path));
}
