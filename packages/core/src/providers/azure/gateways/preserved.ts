import { get as getSecurityGroup } from '@azure/arm-network/api/networkSecurityGroups';
import { get as getSubnet } from '@azure/arm-network/api/subnets';
import type { Cluster } from '../../../model/cluster.ts';
import { gatewayOf } from '../../../model/template.ts';
import { mayHaveFilesystems } from '../../../model/volume.ts';
import { unlessMissing } from '../errors.ts';
import { isFilesystemRule } from '../filesystems/rules.ts';
import { partNames } from '../names.ts';
import type { AzureSession } from '../session.ts';
import { isGateways } from './rules.ts';

/** What a deployment must repeat, as it replaces all of a security group's rules and all of a subnet's settings. */
export interface PreservedSettings {
  rules: { name: string | undefined; properties: object }[];
  routeTable: string | undefined;
}

export async function preservedSettingsOf(
  { arm }: AzureSession,
  cluster: Cluster,
  group: string,
): Promise<PreservedSettings | undefined> {
  if (!gatewayOf(cluster.template) && !mayHaveFilesystems(cluster)) return undefined;
  const [securityGroup, subnet] = await Promise.all([
    unlessMissing(getSecurityGroup(arm, group, partNames.securityGroup)),
    unlessMissing(getSubnet(arm, group, partNames.network, partNames.subnet)),
  ]);
  const rules = (securityGroup?.securityRules ?? [])
    .filter((rule) => isGateways(rule) || isFilesystemRule(rule))
    .map(({ name, id: _id, etag: _etag, type: _type, provisioningState: _state, ...properties }) => ({
      name,
      properties,
    }));
  return { rules, routeTable: subnet?.routeTable?.id };
}
