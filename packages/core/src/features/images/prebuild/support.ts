import { MusterError } from '../../../base/errors.ts';
import { printable } from '../../../base/wording.ts';
import { builtInGroups } from '../../../config/built-in.ts';
import type { Cloud, Pool, Template } from '../../../model/template.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { isWindows, unknownGroups } from '../../setup/index.ts';
import { isGateway } from '../plan/builder.ts';

export const onlyLinux = 'The pool runs Windows, and Muster can clean only Linux for an image. Remove the key.';

/** Refuses each pool whose image could not be built. */
export async function requirePrebuildSupport(cloud: Cloud, template: Template): Promise<void> {
  const faults = template.pools.flatMap((pool) => {
    const fault = pool.prebuild && faultOf(cloud, template, pool);
    return fault ? describeFault(template, pool.name, fault) : [];
  });
  if (faults.length > 0) throw new MusterError('config', faults.join('\n'));
}

export function describeFault({ name }: Template, pool: string, fault: string): string {
  return printable(`${name}.pools.${pool}.prebuild: ${fault}`);
}

function faultOf(cloud: Cloud, template: Template, pool: Pool): string | undefined {
  const { features } = definitionOf(cloud.provider);
  const byHand = (how: string): string =>
    `Remove the key. To build an image by hand, run \`muster image build NAME --template ${template.name} --pool ${pool.name}${how}\`.`;
  if (!features.images)
    return `${cloud.name} is on ${features.title}, where Muster makes no images. Remove the key, or choose another cloud.`;
  if (isWindows(pool.image)) return onlyLinux;
  if (isGateway(template, pool)) return `No role is installed on a gateway. ${byHand('')}`;
  if (template.setup?.playbook !== undefined)
    return `The template has its own setup.playbook, so Muster cannot tell which tasks only install. ${byHand(' --playbook FILE')}`;
  if (pool.groups.length === 0)
    return 'The pool has no groups, so there is nothing to install. Give it one, such as slurm_worker, or remove the key.';
  const [unknown] = unknownGroups([pool], builtInGroups());
  return unknown && `Only the built-in groups can be installed. ${unknown}`;
}
