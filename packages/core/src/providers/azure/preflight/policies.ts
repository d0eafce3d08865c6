import { validateAtSubscriptionScope } from '@azure/arm-resourcesdeployments/api/deployments';
import type { Deployment } from '@azure/arm-resourcesdeployments/models';
import { MusterError } from '../../../base/errors.ts';
import type { Demand } from '../../../cloud/demand.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { optionalLook } from '../../../cloud/optional-look.ts';
import { clusterTags } from '../../../cloud/tags.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { ArmError, explain, innermost, isClosedRegion, kindOf } from '../errors.ts';
import { vmRequests } from '../launch-request.ts';
import { randomPassword } from '../login.ts';
import { digest, groupName, partNames } from '../names.ts';
import {
  groupTemplate,
  literalTags,
  networkIdsOf,
  networkResources,
  type TemplateResource,
  templateResource,
} from '../network/template.ts';
import { resultOf } from '../operations.ts';
import type { AzureSession } from '../session.ts';
import { withCloudTags } from '../tags.ts';

const limitMs = 60_000;

/**
 * Has ARM validate a new cluster as one deployment, which makes nothing. That evaluates the subscription's policies, and
 * Azure's own that close a region, which no listing shows.
 */
export async function checkPolicies(session: AzureSession, demand: Demand): Promise<Findings> {
  if (!demand.network) return { faults: [], notes: [] };
  const { cluster } = demand;
  const group = groupName(cluster);
  const resources = [...networkResources(cluster, session.settings, group), ...sampleNodes(session, demand)];
  return checkGroupPolicies(session, { cluster, group, resources, goal: `start ${cluster.name}` });
}

/** What a cluster is to have in one resource group. `goal` completes "Could not". */
export interface PlannedGroup {
  cluster: Cluster;
  group: string;
  resources: TemplateResource[];
  goal: string;
}

export async function checkGroupPolicies(session: AzureSession, planned: PlannedGroup): Promise<Findings> {
  const findings: Findings = { faults: [], notes: [] };
  const denial = await optionalLook(
    findings,
    { subject: "The subscription's policy", permission: 'Microsoft.Resources/deployments/validate/action' },
    session.attempt('validate the cluster', denialOf(session, planned)),
  );
  if (denial) findings.faults.push(explain(denial, planned.goal, session.settings).message);
  return findings;
}

async function denialOf(session: AzureSession, planned: PlannedGroup): Promise<ArmError | undefined> {
  const timeUp = AbortSignal.timeout(limitMs);
  const [name, deployment] = [`muster-${digest(planned.group, 32)}`, wholeDeployment(session, planned)];
  try {
    const result = await resultOf(
      session,
      (options) => validateAtSubscriptionScope(session.arm, name, deployment, options),
      timeUp,
    );
    if (innermost(result)) throw new ArmError(result);
    return undefined;
  } catch (error) {
    if (timeUp.aborted) throw new MusterError('unavailable', 'Azure took over a minute to validate the cluster.');
    if (!(error instanceof ArmError)) throw error;
    if (/^RequestDisallowedByPolicy$/i.test(error.code) || isClosedRegion(error)) return error;
    // Policies come first. A later objection, such as to a quota, may not hold for a pool with other sizes.
    if (['quota', 'capacity'].includes(kindOf(error))) return undefined;
    throw error;
  }
}

function wholeDeployment({ settings }: AzureSession, { cluster, group, resources }: PlannedGroup): Deployment {
  const { location } = settings;
  const [name, apiVersion] = [group, '2022-09-01'];
  const tags = literalTags(withCloudTags(settings, clusterTags(cluster)));
  const contents = {
    type: 'Microsoft.Resources/deployments',
    apiVersion,
    name: partNames.deployment,
    resourceGroup: name,
    dependsOn: [name],
    properties: {
      mode: 'Incremental',
      expressionEvaluationOptions: { scope: 'inner' },
      template: groupTemplate(resources),
    },
  };
  const template = {
    $schema: 'https://schema.management.azure.com/schemas/2018-05-01/subscriptionDeploymentTemplate.json#',
    contentVersion: '1.0.0.0',
    resources: [{ type: 'Microsoft.Resources/resourceGroups', apiVersion, name, location, tags }, contents],
  };
  return { location, properties: { mode: 'Incremental', validationLevel: 'ProviderNoRbac', template } };
}

/** One VM of each pool that must start, with its interface and public address, and without its user data or password. */
function sampleNodes({ settings }: AzureSession, { cluster, machines }: Demand): TemplateResource[] {
  const group = groupName(cluster);
  const networkIds = networkIdsOf(cluster, settings.subscription, group);
  return machines.flatMap(({ pool, types: [type], required }, index) => {
    if (type === undefined || required === 0) return [];
    const own = { tags: literalTags(pool.tags) };
    const batch = { token: String(index), pool: pool.name, type, numbers: [1], own };
    return vmRequests(cluster, batch, networkIds, { ...settings, tags: literalTags(settings.tags) }).flatMap(
      ({ name, body }) => {
        const { location, tags, zones, plan, identity, osProfile, ...rest } = body;
        const [nicId, addressId] = [networkIds.interface(name), networkIds.address(name)];
        const address = { sku: { name: 'Standard' }, properties: { publicIPAllocationMethod: 'Static' } };
        const configuration = {
          subnet: { id: networkIds.subnet },
          ...(pool.publicIp && { publicIPAddress: { id: addressId } }),
        };
        const nic = {
          networkSecurityGroup: { id: networkIds.securityGroup },
          ipConfigurations: [{ name: 'primary', properties: configuration }],
        };
        const properties = {
          ...rest,
          osProfile: {
            ...osProfile,
            adminPassword: osProfile?.adminPassword && randomPassword(),
            customData: undefined,
          },
          networkProfile: { networkInterfaces: [{ id: nicId }] },
        };
        return [
          ...(pool.publicIp ? [templateResource(addressId, { location, tags, ...address })] : []),
          templateResource(nicId, { location, tags, properties: nic }),
          templateResource(networkIds.machine(name), { location, tags, zones, plan, identity, properties }),
        ];
      },
    );
  });
}
