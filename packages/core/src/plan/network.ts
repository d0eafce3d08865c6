import type { Cluster } from '../model/cluster.ts';
import type { Change } from '../model/plan.ts';
import { joinsGroups, type Template } from '../model/template.ts';
import { definitionOf } from '../providers/registry.ts';

export function describeNetwork({ cloud, template }: Cluster): Change {
  const { network } = template;
  const where = network.kind === 'own' ? `create ${network.cidr}` : `join ${network.ids.join(', ')}`;
  const firewall = definitionOf(cloud.provider).features.sshFrom;
  const access = firewall ? describeFirewall(template, firewall) : describeExposure(template);
  return { effect: 'add', subject: 'network', text: `${where}, ${access}` };
}

function describeFirewall({ network: { sshFrom }, pools }: Template, ofProvider: true | string): string {
  const caveat = joinsGroups(pools) ? 'the security groups that it joins may let in more' : ofProvider;
  const opened = sshFrom.length > 0 ? `SSH open to ${sshFrom.join(', ')}` : null;
  return caveat === true ? (opened ?? 'closed to the outside') : `${opened ?? 'no port opened'}, but ${caveat}`;
}

function describeExposure({ pools }: Template): string {
  const open = pools.flatMap(({ name, publicIp }) => (publicIp ? name : []));
  return open.length > 0
    ? `no firewall: all ports of ${open.join(', ')} are open to the internet`
    : 'with no firewall from Muster';
}
