import { encodeUserData } from '../../cloud/cloud-init.ts';
import type { Batch } from '../../cloud/contract.ts';
import { userDataWithKeys } from '../../cloud/launch-keys.ts';
import { clusterTags } from '../../cloud/tags.ts';
import type { Cluster, NodeRef } from '../../model/cluster.ts';
import { consoleName, nodeName } from '../../model/names.ts';
import type { Pool } from '../../model/template.ts';
import type { Joined, PoolDetails } from './details.ts';
import { keyPairName } from './key-pair.ts';
import { type NicSettings, novaSetsSecurityGroups } from './network/ports.ts';
import { readPoolSettings } from './settings.ts';
import { markOf, tagKeys } from './tags.ts';

/** What the servers of one batch have in common. */
export interface LaunchSpec {
  cluster: Cluster;
  pool: Pool;
  layout: PoolDetails;
  image: string;
  flavor: string;
  /** Null if Nova chooses. */
  zone: string | null;
  nics: NicSettings;
  serverGroup: string | undefined;
  own: NonNullable<Batch['own']>;
  cloudTags: Record<string, string>;
}

export function serverRequest(spec: LaunchSpec, number: number, networks: object[]): object {
  const { cluster, pool, layout, image, nics, serverGroup, own } = spec;
  const { metadata, scheduler_hints } = readPoolSettings(pool);
  return {
    server: {
      name: consoleName(cluster.name, own.name ?? nodeName(pool.name, number)),
      flavorRef: spec.flavor,
      imageRef: layout.bootVolumeGb === null ? image : '',
      block_device_mapping_v2: disksOf(spec),
      networks,
      security_groups:
        novaSetsSecurityGroups(nics) && nics.securityGroups.length > 0
          ? nics.securityGroups.map((id) => ({ name: id }))
          : undefined,
      key_name: keyPairName(layout.keyName, cluster.publicKey),
      availability_zone: spec.zone ?? undefined,
      user_data: encodeUserData(userDataWithKeys(cluster.template, pool)),
      tags: [markOf(cluster.id)],
      metadata: {
        ...spec.cloudTags,
        ...metadata,
        ...(own.tags ?? pool.tags),
        ...nodeMetadata(cluster, pool, { number, name: own.name }, nics.networks),
      },
    },
    'os:scheduler_hints': { ...scheduler_hints, ...(serverGroup && { group: serverGroup }) },
  };
}

/** What makes a server a node. */
export function nodeMetadata(
  cluster: Cluster,
  pool: Pool,
  { number, name }: Omit<NodeRef, 'pool'>,
  [first]: readonly Joined[],
): Record<string, string> {
  // A shelved server cannot be captured.
  const power_off = cluster.builds === undefined ? readPoolSettings(pool).power_off : 'stop';
  return {
    ...clusterTags(cluster),
    [tagKeys.pool]: pool.name,
    [tagKeys.number]: String(number),
    ...(name && { [tagKeys.alias]: name }),
    ...(power_off && { [tagKeys.powerOff]: power_off }),
    ...(pool.publicIp && first?.isExternal && { [tagKeys.direct]: 'true' }),
  };
}

/** Nova makes these volumes and deletes them with the server, so none depends on Muster's staying alive. */
function disksOf({ pool, layout: { bootVolumeGb }, image }: LaunchSpec): object[] {
  const volume = (size: number, type: string | null): object => ({
    destination_type: 'volume',
    volume_size: size,
    volume_type: type ?? undefined,
  });
  const root = bootVolumeGb === null ? { destination_type: 'local' } : volume(bootVolumeGb, pool.disk.type);
  return [
    { source_type: 'image', uuid: image, boot_index: 0, ...root },
    ...readPoolSettings(pool).block_devices.map(({ size, type }) => ({
      source_type: 'blank',
      boot_index: -1,
      ...volume(size, type),
    })),
  ].map((disk) => ({ ...disk, delete_on_termination: true }));
}
