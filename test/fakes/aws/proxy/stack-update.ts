import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Clients } from '../clients.ts';
import { replacementFor } from './resource-kinds.ts';
import { deleteNatGateway, letOut, type Resources } from './stack-resources.ts';
import { evaluate, inOrder } from './template.ts';

/** The resources that an update touches, in order. It throws for what would disturb a node, which no test expects. */
export function touchedBy(before: Resources, after: Resources): string[] {
  for (const [name, { Properties }] of Object.entries(before)) {
    if (!after[name] && /^(NatGateway|NatAddress|PrivateRoute)$/.test(name)) continue;
    if (!after[name]) throw new Error(`The update would delete ${name}.`);
    const changed = Object.keys(Properties).filter(
      (key) => !isDeepStrictEqual(Properties[key], after[name].Properties[key]),
    );
    if (replacementFor(changed) !== 'False') throw new Error(`The update would replace ${name}.`);
  }
  return inOrder({ Resources: after }).filter((name) => !isDeepStrictEqual(before[name], after[name]));
}

export function resolved(part: unknown, ids: Map<string, string>): any {
  const lookUp = (name: string) => ids.get(name.split('.')[0]);
  return evaluate(part, { template: {}, region: '', lookUp, importValue: String });
}

/** Makes or changes one resource through moto's EC2, as its CloudFormation cannot update these. Returns any new id. */
export async function bringAbout({ ec2 }: Clients, type: string, properties: any, id?: string): Promise<string | void> {
  const { Tags, SecurityGroupIngress = [], ...request } = properties;
  const tagged = (ResourceType: string) => ({ ...request, TagSpecifications: [{ ResourceType, Tags }] });
  switch (type.replace('AWS::EC2::', '')) {
    case 'Subnet':
      return (await ec2.createSubnet(tagged('subnet'))).Subnet!.SubnetId;
    case 'RouteTable':
      return (await ec2.createRouteTable(tagged('route-table'))).RouteTable!.RouteTableId;
    case 'EIP':
      return (await ec2.allocateAddress(tagged('elastic-ip'))).AllocationId;
    case 'NatGateway':
      return (await ec2.createNatGateway(tagged('natgateway'))).NatGateway!.NatGatewayId;
    case 'Route':
      await ec2.createRoute(request);
      return;
    case 'SubnetRouteTableAssociation':
      await ec2.associateRouteTable(request);
      return;
    case 'SecurityGroupIngress': {
      const rule = { IpProtocol: request.IpProtocol, UserIdGroupPairs: [{ GroupId: request.SourceSecurityGroupId }] };
      await ec2.authorizeSecurityGroupIngress({ GroupId: request.GroupId, IpPermissions: [rule] });
      return;
    }
    case 'SecurityGroupEgress':
      return letOut({ ec2 }, request.GroupId, request.DestinationSecurityGroupId);
    case 'SecurityGroup': {
      if (!id) {
        const group = { ...tagged('security-group'), GroupName: randomUUID(), Description: request.GroupDescription };
        return (await ec2.createSecurityGroup(group)).GroupId;
      }
      const [{ IpPermissions = [] }] = (await ec2.describeSecurityGroups({ GroupIds: [id] })).SecurityGroups!;
      // CloudFormation takes back only the rules of its template, which are those for SSH.
      const old = IpPermissions.filter(({ FromPort }) => FromPort === 22);
      if (old.length > 0) await ec2.revokeSecurityGroupIngress({ GroupId: id, IpPermissions: old });
      for (const rule of SecurityGroupIngress) await ec2.authorizeSecurityGroupIngress({ GroupId: id, ...rule });
      return;
    }
    default:
      throw new Error(`The test cloud cannot update a network with ${type}.`);
  }
}

/** Deletes a route or a NAT gateway, with its address, that an update has left out. */
export async function takeAway(
  clients: Clients,
  { Type, Properties }: Resources[string],
  ids: Map<string, string>,
  id?: string,
) {
  if (Type === 'AWS::EC2::NatGateway') await deleteNatGateway(clients, id!);
  if (Type !== 'AWS::EC2::Route') return;
  const { RouteTableId, DestinationCidrBlock } = Properties;
  await clients.ec2.deleteRoute({ RouteTableId: resolved(RouteTableId, ids), DestinationCidrBlock });
}
