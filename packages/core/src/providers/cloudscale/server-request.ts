import type { Cluster } from '../../model/cluster.ts';
import { MusterError } from '../../model/errors.ts';
import { consoleName, nodeName } from '../../model/names.ts';
import type { Batch } from '../contract.ts';
import { chosenPassword, noPassword } from './credentials.ts';
import { detailsOf } from './details.ts';
import type { Holdings } from './holdings.ts';
import { smallestDiskGb } from './review.ts';
import { readPoolSettings } from './settings.ts';
import { ownerTags, tagKeys } from './tags.ts';

export interface ServerRequest extends Record<string, unknown> {
  name: string;
  tags: Record<string, string>;
}

const longestHostName = 63;

/** Gives the request for each number of a batch. It may hold a password. */
export function serverRequests(cluster: Cluster, batch: Batch, holdings: Holdings): (number: number) => ServerRequest {
  const pool = cluster.template.pools.find(({ name }) => name === batch.pool);
  const image = cluster.resolution.pools.find(({ name }) => name === batch.pool)?.image;
  if (!pool || !image) throw new MusterError('invalid', `${cluster.name} has no pool named ${batch.pool}.`);
  const { zone, networks: joined, groups } = detailsOf(cluster);
  const { bulk_volume, ipv6, ssh_keys, use_password, anti_affinity } = readPoolSettings(pool);
  const password = use_password ? chosenPassword() : undefined;
  if (use_password && !password) throw new MusterError('invalid', noPassword);

  const own = holdings.networks.find(({ subnets }) => subnets.length > 0);
  const networks = own ? [own.uuid] : joined;
  const apart = holdings.groups.find(({ tags }) => tags[tagKeys.pool] === pool.name);
  if (networks.length === 0 || (anti_affinity && !apart)) {
    const lack = networks.length === 0 ? 'network' : 'server group';
    throw new MusterError('invalid', `The ${lack} of ${cluster.name} is gone. \`muster up\` makes it again.`);
  }
  const alike = {
    zone,
    image,
    flavor: batch.type,
    volume_size_gb: pool.disk.sizeGb ?? smallestDiskGb,
    volumes: bulk_volume === undefined ? undefined : [{ type: 'bulk', size_gb: bulk_volume }],
    interfaces: [...(pool.publicIp ? ['public'] : []), ...networks].map((network) => ({ network })),
    use_ipv6: pool.publicIp ? ipv6 : undefined,
    ssh_keys: [...(cluster.publicKey === null ? [] : [cluster.publicKey]), ...ssh_keys],
    password,
    server_groups: [...(groups[pool.name] ?? []), ...(apart ? [apart.uuid] : [])],
    user_data: pool.userData ?? undefined,
  };
  return (number) => ({
    ...alike,
    name: hostName(consoleName(cluster.name, nodeName(pool.name, number))),
    tags: { ...pool.tags, ...ownerTags(cluster), [tagKeys.pool]: pool.name, [tagKeys.number]: String(number) },
  });
}

/** A server's name must be a host name. The end is kept, since it tells nodes apart. */
function hostName(name: string): string {
  return name.replaceAll('_', '-').slice(-longestHostName).replace(/^-+/, '');
}
