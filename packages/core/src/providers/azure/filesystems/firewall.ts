import * as applicationGroups from '@azure/arm-network/api/applicationSecurityGroups';
import * as securityGroups from '@azure/arm-network/api/networkSecurityGroups';
import * as subnets from '@azure/arm-network/api/subnets';
import { requireOwned } from '../../../cloud/ownership.ts';
import { clusterTags } from '../../../cloud/tags.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { unlessMissing } from '../errors.ts';
import { groupId, isSame } from '../ids.ts';
import { partNames } from '../names.ts';
import { complete, replace } from '../operations.ts';
import { tagKeys, tagOf, withCloudTags } from '../tags.ts';
import { type AzureJob, isBusy, until } from '../wait.ts';
import { despiteContention } from './contention.ts';
import { applicationGroupKind } from './kinds.ts';
import { isFilesystemRule, withFilesystemRules } from './rules.ts';

const applicationGroupName = 'filesystems';

function hasFailed({ provisioningState }: { provisioningState?: string | undefined }): boolean {
  return isSame(provisioningState, 'Failed');
}

/**
 * A private endpoint is open to its whole network, and to all that is peered or routed to that. In a cluster's own network,
 * this makes an application security group whose members only the nodes' subnet can reach, and answers with its id.
 */
export async function ensureFirewall(job: AzureJob, cluster: Cluster, group: string): Promise<string> {
  const { subscription } = job.session.settings;
  const id = `${groupId(subscription, group)}/providers/${applicationGroupKind.type}/${applicationGroupName}`;
  await despiteContention(job, async () => {
    await ensureApplicationGroup(job, cluster, group);
    await ensureRules(job, group, await enableRulesForEndpoints(job, group), id);
  });
  return id;
}

async function ensureApplicationGroup(job: AzureJob, cluster: Cluster, group: string): Promise<void> {
  const { session, signal } = job;
  const { arm, settings } = session;
  const present = await until(job, `the application security group of ${cluster.name}`, async () => {
    const found = await unlessMissing(applicationGroups.get(arm, group, applicationGroupName));
    return found ? !isBusy(found) && found : null;
  });
  const subject = `The application security group ${applicationGroupName} in ${group}`;
  if (present && !hasFailed(requireOwned(cluster, subject, present, (it) => tagOf(it, tagKeys.cluster)))) return;
  const body = { location: settings.location, tags: withCloudTags(settings, clusterTags(cluster)) };
  await complete(
    session,
    (options) => applicationGroups.createOrUpdate(arm, group, applicationGroupName, body, options),
    signal,
  );
}

/** A subnet's security group applies to private endpoints only if the subnet says so. Answers with the subnet's ranges. */
async function enableRulesForEndpoints(job: AzureJob, group: string): Promise<string[]> {
  const { session, signal } = job;
  const place = [group, partNames.network, partNames.subnet] as const;
  const subnet = await until(job, `the work on the subnet in ${group}`, async () => {
    const found = await subnets.get(session.arm, ...place);
    return !isBusy(found) && found;
  });
  const policies = subnet.privateEndpointNetworkPolicies ?? '';
  if (hasFailed(subnet) || !/^(NetworkSecurityGroup)?Enabled$/i.test(policies)) {
    const wanted = /^(RouteTable)?Enabled$/i.test(policies) ? 'Enabled' : 'NetworkSecurityGroupEnabled';
    const body = { ...subnet, privateEndpointNetworkPolicies: wanted };
    await replace(session, subnet, (options) => subnets.createOrUpdate(session.arm, ...place, body, options), signal);
  }
  return subnet.addressPrefix ? [subnet.addressPrefix] : (subnet.addressPrefixes ?? []);
}

async function ensureRules(job: AzureJob, group: string, sources: string[], applicationGroup: string): Promise<void> {
  const { session, signal } = job;
  const place = [group, partNames.securityGroup] as const;
  const present = await until(job, `the work on the security group in ${group}`, async () => {
    const found = await securityGroups.get(session.arm, ...place);
    return !isBusy(found) && found;
  });
  const rules = present.securityRules ?? [];
  const body = { ...present, securityRules: withFilesystemRules(rules, sources, applicationGroup) };
  const isThere = ({ name }: { name?: string | undefined }): boolean => rules.some((rule) => isSame(rule.name, name));
  if (!hasFailed(present) && body.securityRules.filter(isFilesystemRule).every(isThere)) return;
  await replace(
    session,
    present,
    (options) => securityGroups.createOrUpdate(session.arm, ...place, body, options),
    signal,
  );
}
