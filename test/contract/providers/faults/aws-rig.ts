import type { Instance } from '@aws-sdk/client-ec2';
import { VirtualClock } from '../../../../packages/core/src/base/virtual-clock.ts';
import { nodeName, parseRanges } from '../../../../packages/core/src/model/names.ts';
import { tagKeys, tagOf } from '../../../../packages/core/src/providers/aws/tags.ts';
import { heldFilesystems } from '../../../fakes/aws/filesystems.ts';
import { images } from '../../../fakes/aws/images.ts';
import type { When } from '../../../fakes/aws/proxy/faults.ts';
import { startAws } from '../../../fakes/aws/server.ts';
import type { Lifetime } from '../../../support/sandbox.ts';
import { awsTemplates } from '../../stacks/aws-rig.ts';
import type { FaultRig, Interruption } from './rig.ts';

const actions = {
  machines: ['DescribeInstances'],
  prepare: ['CreateStack', 'UpdateStack'],
  launch: ['RunInstances'],
  power: ['StartInstances', 'StopInstances'],
  remove: ['TerminateInstances'],
  tearDown: ['DeleteStack'],
  stackStatus: ['DescribeStacks'],
};

const filesystemActions = {
  create: ['CreateFileSystem'],
  connect: ['CreateSecurityGroup', 'AuthorizeSecurityGroupIngress', 'CreateMountTarget'],
  disconnect: ['DeleteMountTarget', 'DeleteSecurityGroup'],
  remove: ['DeleteFileSystem'],
};

const refusals = {
  throttled: { code: 'RequestLimitExceeded', status: 503 },
  broken: { code: 'InternalError', status: 500 },
  expired: { code: 'ExpiredToken', message: 'The security token has expired.', status: 400 },
};

// So many attempts of the SDK must fail before Muster hears of it.
const attempts = 3;

/** With `hasFabric`, the first of its types has an EFA. */
export async function awsRig(lifetime: Lifetime, { hasFabric = false } = {}): Promise<FaultRig> {
  const aws = await startAws();
  lifetime.after(() => aws.stop());
  Object.assign(process.env, aws.env);
  const { ec2, cloudformation, faults } = aws;
  // The suites change one volume more often than EBS allows in a day.
  faults.mostVolumeChanges = Infinity;
  const types: FaultRig['types'] = [hasFabric ? 'c5n.9xlarge' : 'c5.large', 'm5.large'];

  async function runInstance(SubnetId?: string): Promise<string> {
    const { Instances } = await ec2.runInstances({
      ImageId: images[0].id,
      InstanceType: 't3.small',
      MinCount: 1,
      MaxCount: 1,
      NetworkInterfaces: SubnetId ? [{ DeviceIndex: 0, SubnetId, DeleteOnTermination: true }] : undefined,
      TagSpecifications: [{ ResourceType: 'instance', Tags: [{ Key: 'Name', Value: 'lab-compute001' }] }],
    });
    return Instances![0].InstanceId!;
  }
  const deleteMachine = (id: string) => ec2.terminateInstances({ InstanceIds: [id] });
  async function deleteStack(key: string, value: string): Promise<void> {
    const { Stacks } = await cloudformation.describeStacks({});
    const StackName = Stacks!.find(({ Tags }) => tagOf(Tags, key) === value)!.StackId;
    await cloudformation.deleteStack({ StackName });
    const status = async () => (await cloudformation.describeStacks({ StackName })).Stacks![0].StackStatus;
    while ((await status()) === 'DELETE_IN_PROGRESS');
  }
  function strike(interruption: Interruption, struck: string[], { skip, times = Infinity }: When): void {
    const when = { skip, times: interruption === 'expired' ? times : times * attempts };
    for (const action of struck) {
      if (interruption === 'lost') faults.lose(action, when);
      else faults.refuse(action, { ...refusals[interruption], ...when });
    }
  }

  return {
    cloud: { name: 'test', provider: 'aws', settings: { region: aws.region } },
    clock: new VirtualClock(Date.now()),
    types,
    env: aws.env,
    machines: async () =>
      (await aws.instances()).map((it) => ({
        id: it.InstanceId!,
        node: nodeOf(it),
        state: it.State!.Name!,
        type: it.InstanceType!,
      })),
    leftovers: () => aws.leftovers(),

    addForeignMachine: () => runInstance(),
    deleteMachine,
    stopMachine: (id) => ec2.stopInstances({ InstanceIds: [id] }),
    deleteNetwork: (clusterId) => deleteStack(tagKeys.cluster, clusterId),
    async blockNetwork(clusterId) {
      const Filters = [{ Name: `tag:${tagKeys.cluster}`, Values: [clusterId] }];
      const id = await runInstance((await ec2.describeSubnets({ Filters })).Subnets![0].SubnetId);
      return { id, remove: () => deleteMachine(id) };
    },

    async volumes() {
      const { Volumes = [] } = await ec2.describeVolumes();
      return Volumes.filter(({ Attachments }) => !/^\/dev\/(sda1|xvda)$/.test(Attachments?.[0]?.Device ?? '')).map(
        (it) => ({
          id: it.VolumeId!,
          sizeGb: it.Size!,
          machineId: it.Attachments?.[0]?.InstanceId ?? null,
        }),
      );
    },
    filesystems: () => heldFilesystems(aws),
    async sshFrom(clusterId) {
      const Filters = [{ Name: `tag:${tagKeys.cluster}`, Values: [clusterId] }];
      const [{ IpPermissions = [] }] = (await ec2.describeSecurityGroups({ Filters })).SecurityGroups!;
      return IpPermissions.flatMap(({ IpRanges = [] }) => IpRanges.map(({ CidrIp }) => CidrIp!));
    },

    stacks: { ...awsTemplates(faults), delete: (name) => deleteStack(tagKeys.stackName, name) },

    capCapacity: (machines) => faults.capCapacity(machines, types[0]),
    scarcity: {
      zones: ['eu-west-1a', 'eu-west-1b', 'eu-west-1c'],
      offer: (zone, market, machines) => faults.offer({ zone, market }, machines),
      hasFabric,
    },
    stallLaunches: () => faults.hang('RunInstances'),
    strike: (interruption, call, when) => strike(interruption, actions[call], when),
    strikeFilesystems: (interruption, call, when) => strike(interruption, filesystemActions[call], when),
    failSecondPage() {
      faults.pageSize = 1;
      faults.refuse('DescribeInstances', { ...refusals.broken, skip: 1, times: attempts });
    },
    heal: () => faults.clear(),
  };
}

function nodeOf({ Tags, AmiLaunchIndex }: Instance): string {
  const pool = tagOf(Tags, tagKeys.pool);
  return pool ? nodeName(pool, parseRanges(tagOf(Tags, tagKeys.numbers)!)![AmiLaunchIndex!]) : 'foreign';
}
