import type { Demand } from '../../../cloud/demand.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { clusterTags } from '../../../cloud/tags.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { findGroup } from '../groups.ts';
import { volumeGroupName } from '../names.ts';
import { literalTags, type TemplateResource } from '../network/template.ts';
import { checkNeeds, type GroupNeeds, needsInVolumeGroup } from '../preflight/permissions.ts';
import { checkGroupPolicies } from '../preflight/policies.ts';
import { checkNamespaces } from '../preflight/registrations.ts';
import type { AzureSession } from '../session.ts';
import { withCloudTags } from '../tags.ts';
import { accountKind, templateProperties } from './account-settings.ts';
import { accountNameOf, accountType } from './accounts.ts';
import { usualFilesystem } from './check.ts';
import { applicationGroupKind, endpointKind } from './kinds.ts';

/** A file system that exists needs only its endpoint. */
export async function checkFilesystems(
  session: AzureSession,
  { cluster, filesystems = [] }: Demand,
): Promise<Findings> {
  const newTypes = new Set(filesystems.filter(({ isNew }) => isNew).map((asked) => usualFilesystem(asked).type));
  const all = await Promise.all([
    ...(newTypes.size > 0 ? checkAccounts(session, cluster, [...newTypes]) : []),
    checkNeeds(session, [needsOfEndpoints(session, cluster)]),
  ]);
  return { faults: all.flatMap(({ faults }) => faults), notes: all.flatMap(({ notes }) => notes) };
}

function checkAccounts(session: AzureSession, cluster: Cluster, types: string[]): Promise<Findings>[] {
  const { settings } = session;
  const accounts = types.map((type): TemplateResource => ({
    type: accountType,
    apiVersion: '2023-05-01',
    name: accountNameOf(`${cluster.id} ${type}`),
    location: settings.location,
    tags: literalTags(withCloudTags(settings, clusterTags(cluster))),
    kind: accountKind,
    sku: { name: type },
    properties: templateProperties,
  }));
  const needs = needsInVolumeGroup(session, cluster, [accountType]).then((it) => ({
    ...it,
    actions: [`${accountType}/fileServices/shares/write`, `${accountType}/PrivateEndpointConnectionsApproval/action`],
  }));
  return [
    checkNamespaces(session, ['Microsoft.Storage']),
    checkNeeds(session, [needs]),
    checkGroupPolicies(session, {
      cluster,
      group: volumeGroupName(cluster),
      resources: accounts,
      goal: `make the file systems of ${cluster.name}`,
    }),
  ];
}

async function needsOfEndpoints(session: AzureSession, cluster: Cluster): Promise<GroupNeeds> {
  const group = (await findGroup(session, cluster))?.name;
  if (cluster.template.network.kind !== 'own') return { group, types: [endpointKind.type] };
  const joins = ['joinIpConfiguration', 'joinNetworkSecurityRule'];
  return {
    group,
    types: [endpointKind.type, applicationGroupKind.type],
    actions: joins.map((action) => `${applicationGroupKind.type}/${action}/action`),
  };
}
