import type { Cluster } from './cluster.ts';
import { gatewayPool, type HubGateway } from './gateway.ts';
import { gatewayOf, type Template } from './template.ts';

export function hubSettings({ template }: Cluster): HubGateway | undefined {
  const gateway = gatewayOf(template);
  return gateway?.role === 'hub' ? gateway : undefined;
}

/** Empty for a network that is not the cluster's own. */
export function rangeOf({ template: { network } }: Pick<Cluster, 'template'>): string {
  return network.kind === 'own' ? network.cidr : '';
}

/** A gateway that has no groups and nothing to mount is no host of Ansible's. */
export function takesSetup(template: Template, pool: string): boolean {
  if (pool !== gatewayPool || !gatewayOf(template)) return true;
  return template.pools.some(({ name, groups, volumes }) => name === pool && (groups.length > 0 || volumes));
}

/** An edited template with the ranges that `cidr: auto` gave its cluster. */
export function withPickedRange(edited: Template, { network: picked }: Template): Template {
  const { network } = edited;
  if (network.kind !== 'own' || picked.kind !== 'own') return edited;
  const { auto, ...rest } = network;
  const ranges = auto ? { cidr: picked.cidr, subnet: picked.subnet } : {};
  return { ...edited, network: { ...rest, ...ranges, ...(picked.auto && { auto: true }) } };
}
