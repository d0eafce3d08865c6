import type { Deployment } from '@azure/arm-resourcesdeployments/models';
import { wantsNat } from '../../../cloud/charges.ts';
import { packRecoveryMetadata } from '../../../cloud/recovery-metadata.ts';
import { clusterTags } from '../../../cloud/tags.ts';
import type { Cluster } from '../../../model/cluster.ts';
import type { Network } from '../../../model/template.ts';
import { detailsOf } from '../details.ts';
import type { PreservedSettings } from '../gateways/preserved.ts';
import { groupId, keyOf, parseId } from '../ids.ts';
import { partNames } from '../names.ts';
import { isMadeForFabric, placementGroupsOf } from '../placement/groups.ts';
import type { CloudSettings } from '../settings.ts';
import { withCloudTags } from '../tags.ts';
import { withoutOverlaps } from './ranges.ts';

/** The ids of what nodes refer to. */
export interface NetworkIds {
  network: string;
  subnet: string;
  securityGroup: string;
  gateway: string;
  gatewayAddress: string;
  hubAddress: string;
  routeTable: string;
  machine: (name: string) => string;
  interface: (name: string) => string;
  address: (name: string) => string;
  availabilitySet: (name: string) => string;
  proximityGroup: (nameOrId: string) => string;
}

export function networkIdsOf({ template: { network } }: Cluster, subscription: string, group: string): NetworkIds {
  const idOf = (type: string, name: string): string =>
    `${groupId(subscription, group)}/providers/Microsoft.${type}/${name}`;
  const own = `${idOf('Network/virtualNetworks', partNames.network)}/subnets/${partNames.subnet}`;
  const subnet = (network.kind === 'existing' ? network.ids[0] : undefined) ?? own;
  return {
    network: subnet.replace(/\/subnets\/[^/]+$/i, ''),
    subnet,
    securityGroup: idOf('Network/networkSecurityGroups', partNames.securityGroup),
    gateway: idOf('Network/natGateways', partNames.gateway),
    gatewayAddress: idOf('Network/publicIPAddresses', partNames.gatewayAddress),
    hubAddress: idOf('Network/publicIPAddresses', partNames.hubAddress),
    routeTable: idOf('Network/routeTables', partNames.routeTable),
    machine: (name) => idOf('Compute/virtualMachines', name),
    interface: (name) => idOf('Network/networkInterfaces', name),
    address: (name) => idOf('Network/publicIPAddresses', name),
    availabilitySet: (name) => idOf('Compute/availabilitySets', keyOf(name)),
    proximityGroup: (text) => (parseId(text) ? text : idOf('Compute/proximityPlacementGroups', keyOf(text))),
  };
}

interface ArmResource {
  id: string;
  sku?: { name: string };
  dependsOn?: string[];
  properties: object;
}

// Older than the SDKs' own, and so in every sovereign cloud too.
const apiVersions = { network: '2024-05-01', compute: '2024-07-01' };

interface NetworkOptions {
  sparesNetwork?: boolean;
  kept?: PreservedSettings | undefined;
}

/** A resource as a template lists it. */
export interface TemplateResource {
  type: string;
  [key: string]: unknown;
}

export function templateResource(id: string, body: object): TemplateResource {
  const { type = '', names: [name] = [] } = parseId(id) ?? {};
  const apiVersion = type.startsWith('Microsoft.Network') ? apiVersions.network : apiVersions.compute;
  return { type, apiVersion, name, ...body };
}

/** A template takes text in brackets for an expression, unless the first one is doubled. */
export function literalTags(tags: Record<string, string> = {}): Record<string, string> {
  const literal = (text: string): string => (text.startsWith('[') && text.endsWith(']') ? `[${text}` : text);
  return Object.fromEntries(Object.entries(tags).map(([key, value]) => [literal(key), literal(value)]));
}

export function groupTemplate(resources: TemplateResource[]): Record<string, unknown> {
  const $schema = 'https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#';
  return { $schema, contentVersion: '1.0.0.0', resources };
}

export function networkResources(
  cluster: Cluster,
  settings: CloudSettings,
  group: string,
  { sparesNetwork = false, kept }: NetworkOptions = {},
): TemplateResource[] {
  const networkIds = networkIdsOf(cluster, settings.subscription, group);
  const { network } = cluster.template;
  const shared = { location: settings.location, tags: literalTags(withCloudTags(settings, clusterTags(cluster))) };
  return [
    securityGroup(cluster, networkIds, kept),
    ...(network.kind === 'own' ? ownNetwork(cluster, network, networkIds, kept) : []),
    ...placements(cluster, networkIds),
  ]
    .filter(({ id }) => !sparesNetwork || id !== networkIds.network)
    .map(({ id, ...rest }) => templateResource(id, { ...shared, ...rest }));
}

/** All that a cluster's nodes need, with the recovery metadata as a parameter: a tag holds only 256 characters. */
export function networkDeployment(
  cluster: Cluster,
  settings: CloudSettings,
  group: string,
  options: NetworkOptions = {},
): Deployment {
  const { subscription, location } = settings;
  const networkIds = networkIdsOf(cluster, subscription, group);
  const outputs = Object.entries(outputsOf(networkIds, groupId(subscription, group), location));
  return {
    tags: withCloudTags(settings, clusterTags(cluster)),
    properties: {
      mode: 'Incremental',
      parameters: { blueprint: { value: packRecoveryMetadata(cluster) } },
      template: {
        ...groupTemplate(networkResources(cluster, settings, group, options)),
        parameters: { blueprint: { type: 'object' } },
        outputs: Object.fromEntries(outputs.map(([name, value]) => [name, { type: 'string', value }])),
      },
    },
  };
}

function outputsOf(
  { network, subnet, securityGroup }: NetworkIds,
  resourceGroup: string,
  location: string,
): Record<string, string> {
  const named = Object.entries({ resourceGroup, network, subnet, securityGroup }).flatMap(
    ([key, id]): [string, string][] => [
      [`${key}Id`, id],
      [`${key}Name`, id.slice(id.lastIndexOf('/') + 1)],
    ],
  );
  return { ...Object.fromEntries(named), location };
}

/** Azure's default rules let the network's nodes reach each other and the internet, and let nothing else in. */
function securityGroup(cluster: Cluster, networkIds: NetworkIds, kept: PreservedSettings | undefined): ArmResource {
  const ranges = withoutOverlaps(cluster.template.network.sshFrom);
  const hasWindows = detailsOf(cluster).pools.some(({ isWindows }) => isWindows);
  const login = {
    priority: 100,
    direction: 'Inbound',
    access: 'Allow',
    protocol: 'Tcp',
    sourceAddressPrefixes: ranges,
    sourcePortRange: '*',
    destinationAddressPrefix: '*',
    destinationPortRanges: hasWindows ? ['22', '3389'] : ['22'],
  };
  return {
    id: networkIds.securityGroup,
    properties: {
      securityRules: [...(ranges.length > 0 ? [{ name: 'login', properties: login }] : []), ...(kept?.rules ?? [])],
    },
  };
}

function* ownNetwork(
  cluster: Cluster,
  network: Extract<Network, { kind: 'own' }>,
  networkIds: NetworkIds,
  kept: PreservedSettings | undefined,
): Iterable<ArmResource> {
  const hasGateway = wantsNat(cluster);
  const sku = { name: 'Standard' };
  if (network.gateway?.role === 'hub')
    yield { id: networkIds.hubAddress, sku, properties: { publicIPAllocationMethod: 'Static' } };
  if (hasGateway) {
    yield { id: networkIds.gatewayAddress, sku, properties: { publicIPAllocationMethod: 'Static' } };
    yield {
      id: networkIds.gateway,
      sku,
      dependsOn: [networkIds.gatewayAddress],
      properties: { publicIpAddresses: [{ id: networkIds.gatewayAddress }] },
    };
  }
  const subnet = {
    addressPrefix: network.subnet,
    defaultOutboundAccess: false,
    networkSecurityGroup: { id: networkIds.securityGroup },
    ...(hasGateway && { natGateway: { id: networkIds.gateway } }),
    ...(kept?.routeTable && { routeTable: { id: kept.routeTable } }),
  };
  yield {
    id: networkIds.network,
    dependsOn: hasGateway ? [networkIds.securityGroup, networkIds.gateway] : [networkIds.securityGroup],
    properties: {
      addressSpace: { addressPrefixes: [network.cidr] },
      subnets: [{ name: partNames.subnet, properties: subnet }],
    },
  };
}

/** A VM can join only an availability set of its own resource group, so Muster makes every one. */
function placements({ template }: Cluster, networkIds: NetworkIds): Iterable<ArmResource> {
  const parts = new Map<string, ArmResource>();
  for (const pool of template.pools) {
    const { set, proximity } = placementGroupsOf(pool);
    const near = proximity === undefined ? undefined : { id: networkIds.proximityGroup(proximity) };
    const made = near && near.id !== proximity ? [near.id] : [];
    for (const id of made) parts.set(id, { id, properties: { proximityPlacementGroupType: 'Standard' } });
    if (set === undefined) continue;
    const id = networkIds.availabilitySet(set);
    // Some locations have no third fault domain. Scarce machines are easier to find if they need not be spread at all.
    const [platformFaultDomainCount, platformUpdateDomainCount] = isMadeForFabric(set) ? [1, 1] : [2, 5];
    const properties = { platformFaultDomainCount, platformUpdateDomainCount, proximityPlacementGroup: near };
    parts.set(id, { id, sku: { name: 'Aligned' }, dependsOn: made, properties });
  }
  return parts.values();
}
