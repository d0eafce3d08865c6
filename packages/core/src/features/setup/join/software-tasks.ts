import type { Node } from '../../../model/node.ts';
import type { Pool } from '../../../model/template.ts';
import { roleFile, type ScriptTask } from './script.ts';

// The groups that add software to a worker. Each has a role with a recipe for packages/install.sh, and a task after it.

type Configure = (node: Node, pool: Pool | undefined) => ScriptTask;

/** In the order of ansible/site.yml. */
const byGroup: Record<string, Configure> = {
  gpu: () => ({
    name: "Load NVIDIA's driver",
    scripts: ['gpu/load-driver.sh'],
    settings: { find_gpus: roleFile('gpu/find-gpus.sh') },
  }),
  mpi: (node, pool) => ({
    name: 'Configure Open MPI and the modules',
    scripts: ['mpi/configure.sh', 'mpi/offer-modules.sh'],
    settings: { private_ip: node.privateIp, has_fabric: pool?.fabric ?? false },
  }),
  containers: () => ({ name: 'Check that users can run containers', scripts: ['containers/check.sh'] }),
};

export const softwareGroups: readonly string[] = Object.keys(byGroup);

export function configureSoftware(node: Node, pool: Pool | undefined, groups: readonly string[]): ScriptTask[] {
  return Object.entries(byGroup).flatMap(([group, configure]) => (groups.includes(group) ? configure(node, pool) : []));
}
