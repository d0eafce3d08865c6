import type { Cluster } from '../../../model/cluster.ts';
import type { Change } from '../../../model/plan.ts';
import { joinsGroups, type Pool, type Template } from '../../../model/template.ts';
import { definitionOf } from '../../../providers/registry.ts';
import { exposedPools, firewallPools, hasFirewall } from '../ansible/firewall.ts';

export function describeNetwork(cluster: Cluster): Change {
  const { cloud, template } = cluster;
  const { network } = template;
  const where = network.kind === 'own' ? `create ${network.cidr}` : `join ${network.ids.join(', ')}`;
  const { sshFrom: firewall, hostOnly } = definitionOf(cloud.provider).features;
  if (hostOnly) return { effect: 'add', subject: 'network', text: `${where}, closed to other computers` };
  const access = firewall ? describeFirewall(template, firewall) : describeExposure(cluster);
  return { effect: 'add', subject: 'network', text: `${where}, ${access}` };
}

function describeFirewall({ network: { sshFrom }, pools }: Template, ofProvider: true | string): string {
  const caveat = joinsGroups(pools) ? 'the security groups that it joins may let in more' : ofProvider;
  const opened = sshFrom.length > 0 ? `SSH open to ${sshFrom.join(', ')}` : null;
  return caveat === true ? (opened ?? 'closed to the outside') : `${opened ?? 'no port opened'}, but ${caveat}`;
}

function describeExposure(cluster: Cluster): string {
  const guarded = firewallPools(cluster).filter(hasFirewall);
  const unguarded = exposedPools(cluster).filter((pool) => !guarded.includes(pool));
  const open = (pools: Pool[], until: string): string[] =>
    pools.length > 0
      ? [`all ports of ${pools.map(({ name }) => name).join(', ')} are open to the internet${until}`]
      : [];
  const exposures = [...open(unguarded, ''), ...open(guarded, ' until they are set up')];
  return exposures.length > 0 ? `no firewall: ${exposures.join(', and ')}` : 'with no firewall from Muster';
}
