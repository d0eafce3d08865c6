import { clientsFor } from '../clients.ts';
import { efsTagsIn } from './efs-wire.ts';
import { type Call, errorReply, type Forward, jsonReply, type Reply } from './wire.ts';

/** What EFS does with file systems and mount targets, beside the faults of any call. */
export class EfsSwitches {
  /** The bytes that each file system holds, by its id. */
  readonly sizes = new Map<string, number>();
  /** The zones in which a mount target is refused. */
  readonly unservedZones = new Set<string>();
  /** How many of the next mount targets end in the state `error`. */
  failingTargets = 0;

  clear(): void {
    this.sizes.clear();
    this.unservedZones.clear();
    this.failingTargets = 0;
  }
}

interface Change {
  state: 'creating' | 'deleting' | 'error';
  /** How many more listings show it. */
  reads: number;
  /** What moto is told at the end. */
  end?: () => Promise<unknown>;
}

const noContent: Reply = { status: 204, type: 'application/json', body: '' };

/** moto's EFS finishes everything at once, checks little, and lets the group of a mount target be deleted. */
export class Efs {
  readonly #motoUrl: string;
  readonly #switches: EfsSwitches;
  readonly #faults: { pageSize: number };
  readonly #changes = new Map<string, Change>();
  /** The groups of each mount target. Its interface holds them for one more try after it has gone. */
  readonly #holds = new Map<string, { filesystem: string; groups: string[]; refusals: number }>();

  constructor(motoUrl: string, switches: EfsSwitches, faults: { pageSize: number }) {
    this.#motoUrl = motoUrl;
    this.#switches = switches;
    this.#faults = faults;
  }

  async answer(call: Call, next: Forward): Promise<Reply> {
    const { action, params } = call;
    if (action === 'DeleteSecurityGroup') {
      const hold = [...this.#holds.values()].find((it) => it.groups.includes(params.GroupId) && it.refusals > 0);
      if (hold && hold.refusals--)
        return errorReply(call, 'DependencyViolation', `${params.GroupId} has a dependent object`);
    }
    if (call.service !== 'elasticfilesystem') return next(call);
    const refusal = this.#refusal(call);
    if (refusal) return refusal;
    if (action === 'DescribeFileSystems') return this.#list(call, next, 'FileSystems', 'FileSystemId');
    if (action === 'DescribeMountTargets') return this.#list(call, next, 'MountTargets', 'MountTargetId');
    if (action === 'CreateMountTarget') return this.#createTarget(call, next);
    if (action === 'DeleteMountTarget') return this.#deleteTarget(call, next);
    if (action === 'DeleteFileSystem') return this.#delete(call, next);
    const reply = await next(call);
    return action === 'CreateFileSystem' ? this.#begun(reply, 'FileSystemId') : reply;
  }

  #refusal(call: Call): Reply | undefined {
    const { action, params } = call;
    if (
      !Object.entries(efsTagsIn(call))
        .flat()
        .every((text) => /^[\p{L}\p{Z}\p{N}_.:/=+@-]{0,256}$/u.test(text))
    )
      return errorReply(call, 'BadRequest', 'A tag failed to satisfy its constraint.');
    if (action === 'CreateMountTarget' && this.#changes.has(params.FileSystemId))
      return errorReply(call, 'IncorrectFileSystemLifeCycleState', 'The file system is not available.', 409);
    const state = this.#changes.get(params.MountTargetId)?.state;
    if (action === 'DescribeMountTargetSecurityGroups' && (state === 'creating' || state === 'deleting'))
      return errorReply(call, 'IncorrectMountTargetState', `The mount target is ${state}.`, 409);
    return undefined;
  }

  #begun(reply: Reply, idKey: string, end?: (id: string) => unknown): Reply {
    if (reply.status >= 300) return reply;
    const made = JSON.parse(reply.body);
    this.#changes.set(made[idKey], { state: 'creating', reads: 2, end: async () => end?.(made[idKey]) });
    return jsonReply({ ...made, LifeCycleState: 'creating' }, reply.status);
  }

  async #list(call: Call, next: Forward, listKey: string, idKey: string): Promise<Reply> {
    for (const [id, change] of this.#changes) {
      if (change.reads-- > 0) continue;
      this.#changes.delete(id);
      await change.end?.();
    }
    const [path, query] = call.rest!.path.split('?');
    const paged = new URLSearchParams(query);
    paged.set('MaxItems', String(Math.min(this.#faults.pageSize, Number(paged.get('MaxItems') ?? 10))));
    const reply = await next({ ...call, rest: { ...call.rest!, path: `${path}?${paged.toString()}` } });
    if (reply.status !== 200) return reply;
    const page = JSON.parse(reply.body);
    for (const item of page[listKey]) {
      item.LifeCycleState = this.#changes.get(item[idKey])?.state ?? 'available';
      if (listKey !== 'FileSystems') continue;
      // An empty one holds its root folder.
      item.SizeInBytes.Value = this.#switches.sizes.get(item.FileSystemId) ?? 6144;
    }
    return jsonReply(page);
  }

  async #createTarget(call: Call, next: Forward): Promise<Reply> {
    const { ec2 } = clientsFor(this.#motoUrl, call.region);
    const { Subnets } = await ec2.describeSubnets({ Filters: [{ Name: 'subnet-id', Values: [call.params.SubnetId] }] });
    if (this.#switches.unservedZones.has(Subnets![0]?.AvailabilityZone ?? ''))
      return errorReply(call, 'UnsupportedAvailabilityZone', 'EFS is not available in this zone.');
    const reply = await next(call);
    if (reply.status !== 200) return reply;
    const { FileSystemId, MountTargetId, NetworkInterfaceId } = JSON.parse(reply.body);
    const Value = `EFS mount target for ${FileSystemId} (${MountTargetId})`;
    await ec2.modifyNetworkInterfaceAttribute({ NetworkInterfaceId, Description: { Value } });
    this.#holds.set(MountTargetId, {
      filesystem: FileSystemId,
      groups: [call.params.SecurityGroups ?? []].flat(),
      refusals: Infinity,
    });
    const fails = this.#switches.failingTargets-- > 0;
    return this.#begun(
      reply,
      'MountTargetId',
      (id) => fails && this.#changes.set(id, { state: 'error', reads: Infinity }),
    );
  }

  async #deleteTarget(call: Call, next: Forward): Promise<Reply> {
    const { MountTargetId: id } = call.params;
    const hold = this.#holds.get(id);
    if (hold?.refusals !== Infinity) return next(call);
    this.#changes.set(id, { state: 'deleting', reads: 2, end: () => next(call).then(() => (hold.refusals = 1)) });
    return noContent;
  }

  async #delete(call: Call, next: Forward): Promise<Reply> {
    const found = await this.#describe(call);
    if (found?.NumberOfMountTargets !== 0) return next(call);
    this.#changes.set(call.params.FileSystemId, { state: 'deleting', reads: 2, end: () => next(call) });
    return noContent;
  }

  /** The one that a call is about, or whose mount target it is about. */
  async filesystemOf(call: Call): Promise<{ id: string; tags: Record<string, string> } | undefined> {
    const FileSystemId = call.params.FileSystemId ?? this.#holds.get(call.params.MountTargetId)?.filesystem;
    const found = FileSystemId && (await this.#describe({ ...call, params: { FileSystemId } }));
    return found
      ? { id: FileSystemId, tags: Object.fromEntries(found.Tags!.map(({ Key, Value }) => [Key, Value])) }
      : undefined;
  }

  async #describe({ region, params }: Call) {
    const { FileSystems = [] } = await clientsFor(this.#motoUrl, region).efs.describeFileSystems({ MaxItems: 1000 });
    return FileSystems.find(({ FileSystemId }) => FileSystemId === params.FileSystemId);
  }
}
