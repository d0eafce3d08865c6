import type { Cluster } from '../../model/cluster.ts';
import type { Exposure } from '../../model/effects.ts';
import { hubSettings } from '../../model/link.ts';
import { definitionOf } from '../../providers/registry.ts';

/** `present` is the record as it is now, and null for a new cluster. */
export function portsOpened(cluster: Cluster, present: Cluster | null): Exposure[] {
  const { network, access } = cluster.template;
  if (definitionOf(cluster.cloud.provider).features.hostOnly) return [];
  const from = network.sshFrom.filter((range) => !present?.template.network.sshFrom.includes(range));
  const hub = present ? undefined : hubSettings(cluster);
  return [
    ...(from.length > 0 ? [{ kind: 'port', protocol: 'tcp', port: access?.port ?? 22, from } as const] : []),
    ...(hub ? [{ kind: 'port', protocol: 'udp', port: hub.port, from: ['0.0.0.0/0'] } satisfies Exposure] : []),
  ];
}
