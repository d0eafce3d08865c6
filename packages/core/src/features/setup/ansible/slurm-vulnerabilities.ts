import { MusterError } from '../../../base/errors.ts';
import { listed, printable } from '../../../base/wording.ts';
import type { Pool, Template } from '../../../model/template.ts';
import { slurmVulnerabilitiesOf } from './images.ts';
import { isTrue } from './vars.ts';

/** Why the built-in playbook must not set this template's Slurm up, for each image that is at fault. */
export function faultsOfSlurm({ pools, setup }: Template): string[] {
  const users = usersWithoutSudo(pools);
  if (setup?.playbook !== undefined || users.length === 0) return [];
  const daemons = pools.filter(
    ({ groups, vars }) => groups.some((group) => /^slurm_(master|worker)$/.test(group)) && !isTrue(vars.slurm_patched),
  );
  return [...new Set(daemons.map(({ image }) => image))].flatMap((image) => {
    const cves = slurmVulnerabilitiesOf(image);
    if (cves === null) return [];
    const concerned = listed(daemons.flatMap((pool) => (pool.image === image ? pool.name : [])));
    return printable(
      `image: The Slurm of ${image}, in ${concerned}, would let ${listed(users)} become root without sudo (${cves}). ` +
        'Use ubuntu-24.04 or debian-13, or give those users `sudo: true`. ' +
        'If the nodes get a patched Slurm, as from Ubuntu Pro, set the var `slurm_patched: true`: the setup then checks the installed packages.',
    );
  });
}

export function requireSafeSlurm(template: Template): void {
  const faults = faultsOfSlurm(template);
  if (faults.length > 0)
    throw new MusterError('config', faults.map((fault) => `${template.name}: ${fault}`).join('\n'));
}

/** A user of any pool can reach Slurm's daemons. */
export function usersWithoutSudo(pools: readonly Pool[]): string[] {
  const names = pools
    .flatMap(({ vars }) => vars.users_accounts ?? [])
    .flatMap((account) => {
      if (account === null || typeof account !== 'object' || Array.isArray(account)) return [];
      return typeof account.name === 'string' && !isTrue(account.sudo) ? account.name : [];
    });
  return [...new Set(names)];
}
