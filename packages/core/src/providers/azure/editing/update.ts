import { createOrUpdate, get } from '@azure/arm-network/api/subnets';
import { MusterError } from '../../../base/errors.ts';
import { wantsNat } from '../../../cloud/charges.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Editing } from '../../../cloud/editing.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Template } from '../../../model/template.ts';
import { failureOf, followDeployment, phaseOf, readDeployment, startDeployment } from '../deployments.ts';
import { preservedSettingsOf } from '../gateways/preserved.ts';
import { findGroup, isDeleting } from '../groups.ts';
import { isSame } from '../ids.ts';
import { partNames } from '../names.ts';
import { networkRef } from '../network/listing.ts';
import { networkDeployment, networkIdsOf } from '../network/template.ts';
import { replace } from '../operations.ts';
import { resolveTemplate } from '../resolve.ts';
import type { AzureSession } from '../session.ts';
import { readPoolSettings } from '../settings.ts';

export async function revise(
  session: AzureSession,
  cluster: Cluster,
  template: Template,
): ReturnType<Editing['revise']> {
  const before = cluster.template.pools.map(readPoolSettings);
  for (const pool of template.pools) {
    const { availability_set: set, proximity_placement_group: proximity = '' } = readPoolSettings(pool);
    const old = before.find((it) => isSame(it.availability_set, set));
    if (old && !isSame(old.proximity_placement_group ?? '', proximity)) {
      throw new MusterError(
        'invalid',
        `pools.${pool.name}.proximity_placement_group: The availability set ${set} cannot move while it has nodes. That needs a rebuild, in a set with another name.`,
      );
    }
  }
  return resolveTemplate(session, template, cluster.wanted.length);
}

/** The virtual network is not deployed again: that would drop others' subnets and peerings, and the subnet's route table. */
export async function update(session: AzureSession, cluster: Cluster, watch: NetworkWatch): Promise<void> {
  const { arm, settings } = session;
  const group = await findGroup(session, cluster);
  if (!group || isDeleting(group))
    throw new MusterError('conflict', `The network of ${cluster.name} is missing. Make it with \`muster up\`.`);
  const ref = networkRef(group);
  const earlier = await readDeployment(session, ref);
  if (earlier && phaseOf(earlier.properties?.provisioningState) === 'working')
    await followDeployment(session, ref, watch);
  const kept = await preservedSettingsOf(session, cluster, group.name);
  await startDeployment(session, ref, networkDeployment(cluster, settings, group.name, { sparesNetwork: true, kept }));
  const deployment = await followDeployment(session, ref, watch);
  if (phaseOf(deployment.properties?.provisioningState) === 'failed') throw failureOf(deployment);

  // A gateway that no pool needs any more stays, since nodes from before may have no other outbound route.
  if (!wantsNat(cluster)) return;
  const place = [group.name, partNames.network, partNames.subnet] as const;
  const subnet = await get(arm, ...place);
  if (subnet.natGateway) return;
  const joined = { ...subnet, natGateway: { id: networkIdsOf(cluster, settings.subscription, group.name).gateway } };
  await replace(session, subnet, (options) => createOrUpdate(arm, ...place, joined, options), watch.signal);
}
