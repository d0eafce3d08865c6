import { GetTemplateCommand } from '@aws-sdk/client-cloudformation';
import * as z from 'zod';
import { overlap } from '../../../base/cidr.ts';
import { MusterError } from '../../../base/errors.ts';
import type { NetworkWatch } from '../../../cloud/contract.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { StackEventReader } from '../cloudformation/events.ts';
import type { CfnStack } from '../cloudformation/lookup.ts';
import { stableStatus, waitForStack } from '../cloudformation/wait.ts';
import { detailsOf, type PlannedSubnet } from '../details.ts';
import type { AwsSession } from '../session.ts';
import { type DeployedTemplate, parseDeployed } from './deployed-template.ts';

// A runner that dies between a stack's update and the record's leaves a subnet that only the stack knows of.
// A new one must take neither its name nor its range.

const resourceSchema = z.object({
  Type: z.literal('AWS::EC2::Subnet'),
  Properties: z.object({ CidrBlock: z.string(), AvailabilityZone: z.string() }),
});

function subnetsIn({ Resources }: DeployedTemplate): PlannedSubnet[] {
  return Object.entries(Resources).flatMap(([name, resource]): PlannedSubnet[] => {
    const properties = resourceSchema.safeParse(resource).data?.Properties;
    if (!properties || !/^(Public|Private)Subnet\d+$/.test(name)) return [];
    const side = name.startsWith('Public') ? 'public' : 'private';
    return [{ name, zone: properties.AvailabilityZone, side, cidr: properties.CidrBlock }];
  });
}

export function isSameSubnet(one: PlannedSubnet, other: PlannedSubnet): boolean {
  return one.name === other.name && one.zone === other.zone && one.cidr === other.cidr;
}

function clashes(planned: PlannedSubnet, deployed: readonly PlannedSubnet[]): boolean {
  return deployed.some(
    (other) => !isSameSubnet(planned, other) && (other.name === planned.name || overlap(other.cidr, planned.cidr)),
  );
}

/** The record's subnets that the stack has or can be given, and then the stack's others. With `watch`, it waits out an update. */
export async function withDeployedSubnets(
  session: AwsSession,
  stack: CfnStack,
  recorded: readonly PlannedSubnet[],
  watch?: NetworkWatch,
): Promise<PlannedSubnet[]> {
  if (watch && !stableStatus.test(stack.status))
    await waitForStack(session, { stackId: stack.id, reader: new StackEventReader(session, stack.id) }, watch);
  const { TemplateBody = '' } = await session.cloudFormation.send(new GetTemplateCommand({ StackName: stack.id }));
  const deployed = subnetsIn(parseDeployed(TemplateBody, stack.name));
  const kept = recorded.filter((subnet) => !clashes(subnet, deployed));
  return [...kept, ...deployed.filter(({ name }) => !kept.some((subnet) => subnet.name === name))];
}

/** An update keeps a deployed subnet as it is, so nodes would start in another zone than the record says. */
export function requireAgreeingSubnets(deployed: DeployedTemplate, cluster: Cluster): void {
  const { network } = detailsOf(cluster);
  const odd = network.kind === 'own' && network.subnets.find((subnet) => clashes(subnet, subnetsIn(deployed)));
  if (!odd) return;
  throw new MusterError(
    'conflict',
    `The network of ${cluster.name} has gained a subnet since ${odd.name} (${odd.cidr}) was planned, and the two clash. Plan again with \`muster up ${cluster.template.name} --name ${cluster.name} --update\`.`,
  );
}
