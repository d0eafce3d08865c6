import { isIP } from 'node:net';
import type { Cluster } from '../../../model/cluster.ts';
import type { Node } from '../../../model/node.ts';
import { needsSetup, type Pool } from '../../../model/template.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { unlistedPools } from './elasticluster.ts';
import { isWindows } from './images.ts';
import { isTrue } from './vars.ts';

// Which pools get ansible/firewall.yml, which enforces `ssh_from` where the cloud may not.

export type Subject = Pick<Cluster, 'template'> & Partial<Pick<Cluster, 'cloud'>>;

/** Those that the outside may reach on any port, for all that the cloud does. */
export function exposedPools({ template: { network, pools }, cloud }: Subject): Pool[] {
  const sshFrom = cloud ? definitionOf(cloud.provider).features.sshFrom : true;
  if (sshFrom === true) return [];
  // A cloud with no firewall at all joins only private networks. On another, a joined one may be routed to the world.
  return pools.filter(({ publicIp }) => publicIp || (sshFrom !== false && network.kind === 'existing'));
}

/** Those on which a setup puts the firewall up, or takes it down if their vars say so. */
export function firewallPools(cluster: Subject): Pool[] {
  if (!needsSetup(cluster.template)) return [];
  const unlisted = unlistedPools(cluster.template);
  return exposedPools(cluster).filter(({ name, image }) => !unlisted.includes(name) && !isWindows(image));
}

export interface Firewall {
  pools: string[];
  ssh_from: string[];
  subnets: string[];
  /** The nodes' addresses that no subnet covers. */
  nodes: string[];
}

/** What those pools let in. */
export function firewallOf(cluster: Subject, nodes: readonly Node[]): Firewall {
  const { network } = cluster.template;
  // Joined networks may be routed to one another, and their ranges are not known here.
  const addresses = nodes.flatMap(({ publicIp, privateIp }) => [publicIp, network.kind === 'own' ? null : privateIp]);
  return {
    pools: firewallPools(cluster).map(({ name }) => name),
    ssh_from: network.sshFrom,
    subnets: network.kind === 'own' ? [network.subnet] : [],
    nodes: [...new Set(addresses)].flatMap((address) => (address !== null && isIP(address) !== 0 ? address : [])),
  };
}

export function hasFirewall({ vars }: Pool): boolean {
  return isTrue(vars.firewall_enabled ?? true);
}
