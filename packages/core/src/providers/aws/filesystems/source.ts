import { MusterError } from '../../../base/errors.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { MountSource } from '../../../model/filesystem.ts';
import type { Volume } from '../../../model/volume.ts';
import { detailsOf } from '../details.ts';
import type { EfsSession } from './client.ts';
import { listTargets, type MountTarget, sortTargets } from './mount-targets.ts';
import { findTargetGroups } from './security-group.ts';

/** What AWS recommends for Linux's own NFS client. */
const options = ['nfsvers=4.1', 'rsize=1048576', 'wsize=1048576', 'hard', 'timeo=600', 'retrans=2', 'noresvport'];

const sourceAt = ({ IpAddress }: MountTarget): string => `${IpAddress}:/`;

/** By address. A file system's DNS name takes a minute or two to appear, and needs the VPC's own resolver. */
export async function sourceOf(session: EfsSession, cluster: Cluster, filesystem: Volume): Promise<MountSource> {
  const [targets, groups] = await Promise.all([
    listTargets(session, filesystem),
    findTargetGroups(session, cluster, filesystem),
  ]);
  const usable = targets.filter(({ LifeCycleState, IpAddress }) => LifeCycleState === 'available' && IpAddress);
  const { own } = await sortTargets(session, usable, groups);
  const main = mainTarget(cluster, own);
  if (!main)
    throw new MusterError(
      'conflict',
      `${filesystem.name} has no mount target in the network of ${cluster.name}. Run \`muster up ${cluster.name}\`.`,
    );
  const byZone = Object.fromEntries(own.map((target) => [target.AvailabilityZoneName ?? '', sourceAt(target)]));
  return { type: 'nfs', source: sourceAt(main), options: [...options], byZone };
}

/** That of the cluster's first subnet, which stays the same as others are added. */
function mainTarget(cluster: Cluster, targets: readonly MountTarget[]): MountTarget | undefined {
  const { network, pools } = detailsOf(cluster);
  const isMain = ({ AvailabilityZoneName, SubnetId }: MountTarget): boolean =>
    network.kind === 'own' ? AvailabilityZoneName === network.subnets[0]?.zone : SubnetId === pools[0]?.subnet;
  return targets.find(isMain) ?? targets.toSorted((a, b) => sourceAt(a).localeCompare(sourceAt(b)))[0];
}
