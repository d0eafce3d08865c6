import {
  CreateTagsCommand,
  paginateDescribeInstances,
  type Filter,
  type Instance,
  type InstanceStateName,
} from '@aws-sdk/client-ec2';
import { MusterError } from '../../base/errors.ts';
import { printable } from '../../base/wording.ts';
import { requireOwned } from '../../cloud/ownership.ts';
import type { Cluster } from '../../model/cluster.ts';
import type { Machine, MachineState } from '../../model/inventory.ts';
import { consoleName, nodeName, parseRanges } from '../../model/names.ts';
import { marketOf } from './capacity/markets.ts';
import { awsCodeOf } from './errors.ts';
import { collect } from './pages.ts';
import { isWindows } from './platform.ts';
import type { AwsSession } from './session.ts';
import { ownedBy, tagKeys, tagOf, toTagList } from './tags.ts';

const states = new Map<InstanceStateName | undefined, MachineState>([
  ['pending', 'pending'],
  ['running', 'running'],
  ['stopping', 'stopping'],
  ['stopped', 'stopped'],
  ['shutting-down', 'deleting'],
  ['terminated', 'gone'],
]);

const mostFilterValues = 200;

export async function listMachines(session: AwsSession, cluster?: Cluster): Promise<Machine[]> {
  const filters = cluster ? ownedBy(cluster) : [{ Name: 'tag-key', Values: [tagKeys.cluster] }];
  return (await describeInstances(session, filters)).map(toMachine);
}

/** Finds instances whoever owns them. A filter ignores an unknown id, where a list of ids would fail the call. */
export async function findInstances(session: AwsSession, ids: readonly string[]): Promise<Instance[]> {
  const instances: Instance[] = [];
  for (let start = 0; start < ids.length; start += mostFilterValues) {
    instances.push(
      ...(await describeInstances(session, [
        { Name: 'instance-id', Values: ids.slice(start, start + mostFilterValues) },
      ])),
    );
  }
  return instances;
}

export async function findMachines(session: AwsSession, ids: string[]): Promise<Machine[]> {
  return (await findInstances(session, ids)).map(toMachine);
}

/** Throws unless the instance is a node of that cluster, and not yet deleted. */
export async function requireNode(session: AwsSession, cluster: Cluster, id: string): Promise<Instance> {
  const [instance] = await findInstances(session, [id]);
  const live = instance?.State?.Name === 'terminated' ? undefined : instance;
  return requireOwned(cluster, id, live, ({ Tags }) => tagOf(Tags, tagKeys.cluster));
}

export async function describeInstances({ ec2: client }: AwsSession, Filters: Filter[]): Promise<Instance[]> {
  const instances = await collect(paginateDescribeInstances({ client, pageSize: 1000 }, { Filters }), (page) =>
    page.Reservations?.flatMap(({ Instances = [] }) => Instances),
  );
  // Pages are not one snapshot, and a machine that is listed twice would look like a duplicate.
  return [...new Map(instances.map((instance) => [instance.InstanceId, instance])).values()];
}

export function toMachine(instance: Instance): Machine {
  const tag = (key: string): string => tagOf(instance.Tags, key) ?? '';
  const pool = printable(tag(tagKeys.pool));
  const own = tag(tagKeys.number);
  const numbers = pool ? parseRanges(own || tag(tagKeys.numbers)) : null;
  const number = numbers?.[own ? 0 : (instance.AmiLaunchIndex ?? 0)] ?? 0;
  const alias = printable(tag(tagKeys.alias)) || undefined;
  const state = states.get(instance.State?.Name) ?? 'unknown';
  const reason = instance.StateReason?.Message || instance.StateTransitionReason;
  // An instance that could not be started again has the same code, but is stopped.
  const lackedCapacity =
    instance.StateReason?.Code === 'Server.InsufficientInstanceCapacity' && (state === 'deleting' || state === 'gone');
  // `LaunchTime` is that of the latest start. The first interface is attached once, and can never be detached.
  const attachment = instance.NetworkInterfaces?.find(
    ({ Attachment }) => Attachment?.DeviceIndex === 0 && !Attachment.NetworkCardIndex,
  )?.Attachment;
  return {
    id: instance.InstanceId ?? '',
    clusterId: tag(tagKeys.cluster),
    clusterName: tagOf(instance.Tags, tagKeys.clusterName),
    pool: pool || 'unknown',
    number,
    ...(alias && { alias }),
    state,
    reason: reason && state !== 'pending' && state !== 'running' ? printable(reason) : null,
    ...(lackedCapacity && { reasonKind: 'capacity' }),
    type: instance.InstanceType ?? 'unknown',
    image: instance.ImageId,
    market: marketOf(instance),
    ...(isWindows(instance) && { windows: true }),
    zone: instance.Placement?.AvailabilityZone ?? null,
    privateIp: instance.PrivateIpAddress || null,
    publicIp: instance.PublicIpAddress || null,
    createdAt: (attachment?.AttachTime ?? instance.LaunchTime)?.getTime() ?? 0,
    // A machine whose number is unreadable has no name to be given.
    labelled: number === 0 || !awaitsName(instance, { pool, number, alias }),
  };
}

/** Whether its `Name` is one that Muster gave and has yet to replace. Any other is somebody's choice, and stays. */
function awaitsName({ Tags }: Instance, { pool, number, alias }: Pick<Machine, 'pool' | 'number' | 'alias'>): boolean {
  const isCalled = (name: string): boolean =>
    tagOf(Tags, tagKeys.name) === consoleName(tagOf(Tags, tagKeys.clusterName) ?? '', name);
  const numbered = nodeName(pool, number);
  return !isCalled(alias ?? numbered) && (isCalled(pool) || isCalled(numbered));
}

export async function label({ ec2 }: AwsSession, cluster: Cluster, machine: Machine): Promise<void> {
  requireOwned(cluster, machine.id, machine, ({ clusterId }) => clusterId);
  // `labelled` goes by the machine's own tag, which keeps the old name if the cluster was adopted under a new one.
  const name = consoleName(
    machine.clusterName ?? cluster.name,
    machine.alias ?? nodeName(machine.pool, machine.number),
  );
  try {
    await ec2.send(new CreateTagsCommand({ Resources: [machine.id], Tags: toTagList({ [tagKeys.name]: name }) }));
  } catch (error) {
    if (awsCodeOf(error) !== 'InvalidInstanceID.NotFound') throw error;
    throw new MusterError(
      'unavailable',
      `AWS does not know ${machine.id} yet (InvalidInstanceID.NotFound). Try again in a moment.`,
    );
  }
}
