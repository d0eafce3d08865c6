import { parseCidr } from '../../base/cidr.ts';
import type { TemplateProblem } from '../../cloud/definition.ts';
import { within } from '../../cloud/findings.ts';
import type { Network, Pool, Template } from '../../model/template.ts';

/** QEMU's user network takes no larger one. */
const largestPrefix = 4;

export function review({ network, pools, access }: Template): TemplateProblem[] {
  const proxied = 'Local nodes cannot be reached through another host. Remove `proxy_command`.';
  return [
    ...within(['network'], reviewNetwork(network)),
    ...(access?.proxyCommand === undefined ? [] : [{ path: ['proxy_command'], message: proxied }]),
    ...pools.flatMap((pool) => within(['pools', pool.name], reviewPool(pool))),
  ];
}

function* reviewNetwork(network: Network): Iterable<TemplateProblem> {
  if (network.kind === 'existing')
    yield { path: ['existing'], message: 'A local cluster always has a network of its own. Remove `existing`.' };
  else if ((parseCidr(network.subnet)?.bits ?? 0) < largestPrefix)
    yield { path: ['subnet'], message: `This is too large for QEMU. Choose a /${largestPrefix} or smaller.` };
}

function* reviewPool({ spot, zone, disk }: Pool): Iterable<TemplateProblem> {
  if (spot) yield { path: ['spot'], message: 'There are no spot machines on this computer. Remove `spot`.' };
  if (zone !== null) yield { path: ['zone'], message: 'There are no zones on this computer. Remove `zone`.' };
  if (disk.type !== null) yield { path: ['disk', 'type'], message: 'Local disks have no types. Remove `type`.' };
}
