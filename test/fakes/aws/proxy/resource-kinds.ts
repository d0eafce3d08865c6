import { randomUUID } from 'node:crypto';
import type { Clients } from '../clients.ts';

export interface Made {
  id: string;
  attributes?: Record<string, string | undefined>;
}

interface Kind {
  make(ec2: Clients['ec2'], properties: any): Promise<Made>;
  unmake?(ec2: Clients['ec2'], id: string): Promise<unknown>;
  alter?(ec2: Clients['ec2'], id: string, properties: any): Promise<unknown>;
}

// moto's own CloudFormation cannot update an instance, so users' resources are made through its EC2.
const kinds: Record<string, Kind> = {
  'AWS::EC2::VPC': {
    make: async (ec2, { CidrBlock }) => ({ id: (await ec2.createVpc({ CidrBlock })).Vpc!.VpcId! }),
    unmake: (ec2, VpcId) => ec2.deleteVpc({ VpcId }),
  },
  'AWS::EC2::Subnet': {
    make: async (ec2, { VpcId, CidrBlock, AvailabilityZone }) => ({
      id: (await ec2.createSubnet({ VpcId, CidrBlock, AvailabilityZone })).Subnet!.SubnetId!,
    }),
    unmake: (ec2, SubnetId) => ec2.deleteSubnet({ SubnetId }),
  },
  'AWS::EC2::SecurityGroup': {
    make: async (ec2, { VpcId, GroupName = randomUUID(), GroupDescription: Description }) => ({
      id: (await ec2.createSecurityGroup({ VpcId, GroupName, Description })).GroupId!,
    }),
    unmake: (ec2, GroupId) => ec2.deleteSecurityGroup({ GroupId }),
  },
  'AWS::EC2::Instance': {
    async make(ec2, { ImageId, InstanceType, SubnetId }) {
      const { Instances } = await ec2.runInstances({ ImageId, InstanceType, SubnetId, MinCount: 1, MaxCount: 1 });
      return { id: Instances![0].InstanceId!, attributes: { PrivateIp: Instances![0].PrivateIpAddress } };
    },
    async unmake(ec2, id) {
      const Filters = [{ Name: 'attachment.instance-id', Values: [id] }];
      const { NetworkInterfaces = [] } = await ec2.describeNetworkInterfaces({ Filters });
      await ec2.terminateInstances({ InstanceIds: [id] });
      // moto keeps a terminated instance's interface.
      for (const { NetworkInterfaceId } of NetworkInterfaces)
        await ec2.deleteNetworkInterface({ NetworkInterfaceId }).catch(() => undefined);
    },
    alter: (ec2, InstanceId, { InstanceType }) =>
      ec2.modifyInstanceAttribute({ InstanceId, InstanceType: { Value: InstanceType } }),
  },
};

/** Any other type is made on paper alone. */
export function kindOf(type: string): Kind {
  return kinds[type] ?? { make: async () => ({ id: `made-${randomUUID()}` }) };
}

/** Whether a change to these properties makes the resource anew, in a change set's words. */
export function replacementFor(properties: string[]): 'True' | 'Conditional' | 'False' {
  const fixed = /^(ImageId|SubnetId|VpcId|CidrBlock|AvailabilityZone|KeyName|GroupName|GroupDescription|RoleName)$/;
  if (properties.some((name) => fixed.test(name))) return 'True';
  return properties.some((name) => /^(InstanceType|UserData)$/.test(name)) ? 'Conditional' : 'False';
}
