import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import {
  CloudFormationClient,
  CreateStackCommand,
  DeleteStackCommand,
  DescribeStacksCommand,
} from '@aws-sdk/client-cloudformation';
import {
  DeleteKeyPairCommand,
  EC2Client,
  ImportKeyPairCommand,
  type Instance,
  paginateDescribeInstances,
  RunInstancesCommand,
  StopInstancesCommand,
  TerminateInstancesCommand,
} from '@aws-sdk/client-ec2';

// The yardstick: Muster's resources in the fewest calls, with no checks, no record and no care for faults.

export interface Recipe {
  region: string;
  image: string;
  publicKey: string;
  template: string;
  pools: { name: string; count: number }[];
}

const [command, file] = process.argv.slice(2);
const recipe: Recipe = JSON.parse(readFileSync(file, 'utf8'));
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
const ec2 = new EC2Client({ region: recipe.region });
const formation = new CloudFormationClient({ region: recipe.region });
const name = 'bare';
const pollMs = 100;
const tags = (values: Record<string, string>) => Object.entries(values).map(([Key, Value]) => ({ Key, Value }));
const owned = { 'bare:cluster': name, 'bare:cluster-name': name };

async function list(): Promise<Instance[]> {
  const instances: Instance[] = [];
  const Filters = [{ Name: 'tag:bare:cluster', Values: [name] }];
  for await (const page of paginateDescribeInstances({ client: ec2, pageSize: 1000 }, { Filters }))
    instances.push(...page.Reservations!.flatMap(({ Instances }) => Instances!));
  return instances;
}

const idsOf = (instances: Instance[]) => instances.map(({ InstanceId }) => InstanceId!);

async function untilAll(ids: string[], state: string): Promise<void> {
  for (; ; await setTimeout(pollMs)) {
    const there = new Set(idsOf((await list()).filter(({ State }) => State!.Name === state)));
    if (ids.every((id) => there.has(id))) return;
  }
}

async function untilStack(StackName: string, status: string) {
  for (; ; await setTimeout(pollMs)) {
    const stack = await formation.send(new DescribeStacksCommand({ StackName })).then(
      ({ Stacks }) => Stacks![0],
      (error) => (status === 'DELETE_COMPLETE' && /does not exist/.test(error.message) ? null : Promise.reject(error)),
    );
    if (!stack || stack.StackStatus === status) return stack;
    if (!stack.StackStatus!.endsWith('IN_PROGRESS')) throw new Error(`The stack is ${stack.StackStatus}.`);
  }
}

async function up(): Promise<void> {
  await Promise.all([
    formation.send(new CreateStackCommand({ StackName: name, TemplateBody: recipe.template, Tags: tags(owned) })),
    ec2.send(new ImportKeyPairCommand({ KeyName: name, PublicKeyMaterial: Buffer.from(recipe.publicKey) })),
  ]);
  const outputs = (await untilStack(name, 'CREATE_COMPLETE'))!.Outputs!.map(({ OutputValue }) => OutputValue!);
  const output = (prefix: string) => outputs.find((id) => id.startsWith(prefix))!;
  const launches = recipe.pools.map(({ name: pool, count }) => {
    const Tags = tags({ ...owned, 'bare:pool': pool, 'bare:numbers': `1-${count}`, Name: pool });
    const request = new RunInstancesCommand({
      MinCount: count,
      MaxCount: count,
      ImageId: recipe.image,
      InstanceType: 't3.small',
      KeyName: name,
      NetworkInterfaces: [
        {
          DeviceIndex: 0,
          SubnetId: output('subnet-'),
          Groups: [output('sg-')],
          AssociatePublicIpAddress: false,
          DeleteOnTermination: true,
        },
      ],
      BlockDeviceMappings: [
        {
          DeviceName: '/dev/sda1',
          Ebs: { VolumeSize: 15, VolumeType: 'gp3', Encrypted: true, DeleteOnTermination: true },
        },
      ],
      MetadataOptions: { HttpEndpoint: 'enabled', HttpTokens: 'required' },
      TagSpecifications: (['instance', 'volume', 'network-interface'] as const).map((ResourceType) => ({
        ResourceType,
        Tags,
      })),
    });
    return ec2.send(request);
  });
  await untilAll(idsOf((await Promise.all(launches)).flatMap(({ Instances }) => Instances!)), 'running');
}

async function terminate(InstanceIds: string[]): Promise<void> {
  await ec2.send(new TerminateInstancesCommand({ InstanceIds }));
  await untilAll(InstanceIds, 'terminated');
}

const commands: Record<string, () => Promise<unknown>> = {
  up,
  async ls() {
    const rows = (await list()).map((it) => [it.InstanceId, it.State!.Name, it.PrivateIpAddress].join(' '));
    console.log(rows.join('\n'));
  },
  async off() {
    const InstanceIds = idsOf(await list());
    await ec2.send(new StopInstancesCommand({ InstanceIds }));
    await untilAll(InstanceIds, 'stopped');
  },
  async halve() {
    const ids = idsOf(await list());
    await terminate(ids.slice(Math.ceil(ids.length / 2)));
  },
  async destroy() {
    await terminate(idsOf(await list()));
    await Promise.all([
      formation.send(new DeleteStackCommand({ StackName: name })),
      ec2.send(new DeleteKeyPairCommand({ KeyName: name })),
    ]);
    await untilStack(name, 'DELETE_COMPLETE');
  },
};
await commands[command]();
