import { suggest } from '../../../base/suggest.ts';
import type { BuiltInGroup } from '../../../config/built-in.ts';
import type { Pool, Template } from '../../../model/template.ts';
import { hasNvidiaDriver, isAmazonLinux, isDebianOnArm, isWindows } from './images.ts';
import { freshGroup } from './inventory.ts';
import { isTrue } from './vars.ts';

/** What no inventory can hold. */
export function faultsOfGroupNames(pools: readonly Pool[]): string[] {
  return pools.flatMap(({ name, groups }) =>
    groups
      .filter((group) => !/^[\w.-]+$/.test(group) || ['_meta', 'ungrouped', freshGroup].includes(group))
      .map(
        (group) =>
          `pools.${name}.groups: A group cannot be named ${group}. Choose another name, of letters, digits and _.`,
      ),
  );
}

export function unknownGroups(pools: readonly Pool[], known: ReadonlyMap<string, BuiltInGroup>): string[] {
  return pools.flatMap(({ name, groups }) =>
    groups
      .filter((group) => !known.has(group))
      .map(
        (group) =>
          `pools.${name}.groups: The built-in playbook has no group named ${group}. ${suggest(group, [...known.keys()])}`,
      ),
  );
}

/** The groups whose packages a pool's image cannot install. */
export function faultsOfImages(pools: readonly Pool[]): string[] {
  return pools.flatMap((pool) => {
    const [fault] = pool.groups.flatMap((group) => faultOfImage(pool, group) ?? []);
    return fault === undefined ? [] : `pools.${pool.name}.image: ${fault}`;
  });
}

function faultOfImage({ image, vars }: Pool, group: string): string | undefined {
  const fix = 'Use an image such as ubuntu-24.04.';
  if (group === 'containers' && isDebianOnArm(image) && !vars.containers_deb_url)
    return `containers needs Apptainer, which has no package for Debian on Arm. ${fix} Or name your own in the var \`containers_deb_url\`.`;
  if (!isAmazonLinux(image)) return undefined;
  const noEpel = `${group} needs packages from EPEL, and Amazon Linux has no EPEL. ${fix}`;
  if (group === 'desktop' || group === 'containers') return noEpel;
  if (group.startsWith('slurm_') && !isTrue(vars.slurm_patched))
    return `${noEpel} If the image has a current Slurm already, set the var \`slurm_patched: true\`.`;
  if (group === 'gpu' && !hasNvidiaDriver(image))
    return `gpu cannot install NVIDIA's driver on Amazon Linux. ${fix} If the image has the driver already, remove the group.`;
  return undefined;
}

/** What keeps the built-in playbook from setting these pools up. */
export function faultsOfGroups(
  { pools, setup }: Pick<Template, 'pools' | 'setup'>,
  known: ReadonlyMap<string, BuiltInGroup>,
): string[] {
  const members = (group: string): Pool[] => pools.filter(({ groups, count }) => count > 0 && groups.includes(group));
  const faults = pools.flatMap(({ name, groups, image, count }) => {
    if (isWindows(image))
      return [
        `pools.${name}.image: The built-in playbook sets up every node, and cannot set up Windows. Name your own in setup.playbook.`,
      ];
    return groups.flatMap((group) => {
      return (known.get(group)?.needs ?? [])
        .filter((needed) => count > 0 && members(needed).length === 0)
        .map(
          (needed) => `pools.${name}.groups: ${group} needs a node in ${needed}. Add that group to a pool of one node.`,
        );
    });
  });
  for (const [group, { single }] of known) {
    const count = members(group).reduce((sum, pool) => sum + pool.count, 0);
    const names = members(group).map(({ name }) => name);
    if (single && count > 1)
      faults.push(
        `pools: ${group} takes one node, but would have ${count}, in ${names.join(' and ')}. Give it to one pool of one node.`,
      );
  }
  const unknown = unknownGroups(pools, known);
  const fix = setup?.elasticluster
    ? "For ElastiCluster's groups, set ELASTICLUSTER_PLAYBOOKS=DIR, where DIR is the share/playbooks of an installation. Or pass --no-setup."
    : 'For groups of your own, set setup.playbook.';
  return [...unknown, ...(unknown.length > 0 ? [fix] : []), ...faults, ...faultsOfImages(pools)];
}
