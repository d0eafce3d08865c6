import { builtInDefaults } from '../../../config/built-in.ts';
import { lackingFor } from '../../../model/local-keys.ts';
import { hasSoftware, type Template } from '../../../model/template.ts';
import { groupsOf } from '../ansible/servers.ts';
import { softwareGroups } from './software-tasks.ts';

const scriptedGroups = new Set(['common', 'slurm_worker', 'slurm_submit', ...softwareGroups]);

export function usesBuiltIn(template: Template): boolean {
  return hasSoftware(template) && template.setup?.playbook === undefined;
}

/** Whether Muster can run the roles' scripts itself: nothing that only Ansible reads may change their vars or their login. */
export function runsScripts(template: Template): boolean {
  const { elasticluster, extraArgs = [], withheld, sudoUser, environment = {} } = template.setup ?? {};
  const isForAnsible = (name: string): boolean => name.startsWith('ansible_') && name !== 'ansible_python_interpreter';
  return (
    usesBuiltIn(template) &&
    !elasticluster &&
    extraArgs.length === 0 &&
    !withheld &&
    lackingFor(template, 'setup').length === 0 &&
    sudoUser === undefined &&
    !Object.keys(environment).some((name) => name.includes('BECOME')) &&
    !template.pools.some(
      ({ vars, secretVars = {} }) =>
        Object.keys({ ...vars, ...secretVars }).some(isForAnsible) ||
        Object.keys(secretVars).some((name) => Object.hasOwn(builtInDefaults(), name)),
    )
  );
}

/** Whether a pool's nodes are Slurm's workers, in no group that only Ansible sets up, so that they join without Ansible. */
export function joinsByScript(template: Template, pool: string): boolean {
  const groups = groupsOf(template, pool);
  const isPlain = groups.every((group) => scriptedGroups.has(group));
  return groups.includes('slurm_worker') && isPlain && runsScripts(template);
}
