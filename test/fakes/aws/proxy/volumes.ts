import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { clientsFor } from '../clients.ts';
import { nextMoment } from './chronicle.ts';
import type { Faults } from './faults.ts';
import { errorReply, parseXml, xmlReply, type Call, type Forward, type Reply } from './wire.ts';

interface Modification {
  volumeId: string;
  modificationState: string;
  targetSize: number;
  targetVolumeType: string;
  startTime: string;
  statusMessage?: string;
}

/** Gives moto's EBS the rules and the in-between states of the real one. Each state lasts for one look. */
export class Volumes {
  readonly #motoUrl: string;
  readonly #forward: Forward;
  readonly #faults: Faults;
  readonly #creations = new Map<string, { params: Call['params']; reply: Reply }>();
  /** What the next listing shows of a volume or a snapshot, in place of where moto has it already. */
  readonly #passing = new Map<string, (item: any) => void>();
  readonly #modifications: Modification[] = [];
  readonly #snapshotSizes = new Map<string, number>();
  /** The volumes that were set to go with their instance, which moto honours but does not show. */
  readonly #deletedWithInstance = new Set<string>();

  constructor(motoUrl: string, forward: Forward, faults: Faults) {
    this.#motoUrl = motoUrl;
    this.#forward = forward;
    this.#faults = faults;
  }

  answer(call: Call): Promise<Reply> | undefined {
    const answers: Record<string, () => Promise<Reply>> = {
      CreateVolume: () => this.#create(call),
      AttachVolume: () => this.#attach(call),
      DetachVolume: () => this.#detach(call),
      ModifyVolume: () => this.#modify(call),
      CreateSnapshot: () => this.#snapshot(call),
      DescribeVolumes: () => this.#describe(call, 'volume'),
      DescribeSnapshots: () => this.#describe(call, 'snapshot'),
      DescribeVolumesModifications: () => this.#describeModifications(call),
    };
    const id = call.params['BlockDeviceMapping.1.Ebs.VolumeId'];
    if (call.action === 'ModifyInstanceAttribute' && id)
      this.#deletedWithInstance[
        call.params['BlockDeviceMapping.1.Ebs.DeleteOnTermination'] === 'true' ? 'add' : 'delete'
      ](id);
    if (/^(Attach|Detach|Modify|Delete)Volume$/.test(call.action) && this.#passing.has(call.params.VolumeId))
      return Promise.resolve(
        errorReply(call, 'IncorrectState', `${call.params.VolumeId} is not in a state that allows this.`),
      );
    return answers[call.action]?.();
  }

  async #volume({ region, params }: Call) {
    return (await clientsFor(this.#motoUrl, region).ec2.describeVolumes({ VolumeIds: [params.VolumeId] })).Volumes![0];
  }

  async #create(call: Call): Promise<Reply> {
    const { ClientToken = randomUUID(), Size, SnapshotId } = call.params;
    if (ClientToken.length > 64) return errorReply(call, 'InvalidParameterValue', 'The client token is too long.');
    const earlier = this.#creations.get(ClientToken);
    if (earlier && isDeepStrictEqual(earlier.params, call.params)) return earlier.reply;
    if (earlier)
      return errorReply(call, 'IdempotentParameterMismatch', 'The token was used before, with other arguments.');
    if (Number(Size) < (this.#snapshotSizes.get(SnapshotId) ?? 0))
      return errorReply(call, 'InvalidParameterValue', 'The volume is smaller than the snapshot.');
    const reply = await this.#forward(call);
    if (reply.status !== 200) return reply;
    this.#creations.set(ClientToken, { params: call.params, reply });
    this.#passing.set(parseXml(reply).CreateVolumeResponse.volumeId, (item) => (item.status = 'creating'));
    return reply;
  }

  async #attach(call: Call): Promise<Reply> {
    const { VolumeId, InstanceId, Device } = call.params;
    const volume = await this.#volume(call);
    const { Reservations } = await clientsFor(this.#motoUrl, call.region).ec2.describeInstances({
      InstanceIds: [InstanceId],
    });
    const { State, Placement, BlockDeviceMappings = [] } = Reservations![0].Instances![0];
    if (volume.State !== 'available')
      return errorReply(call, 'VolumeInUse', `${VolumeId} is already attached to an instance`);
    if (!/^(running|stopped)$/.test(State!.Name!))
      return errorReply(call, 'IncorrectState', `${InstanceId} is not running.`);
    if (Placement!.AvailabilityZone !== volume.AvailabilityZone)
      return errorReply(call, 'InvalidVolume.ZoneMismatch', `${VolumeId} is not in the zone of ${InstanceId}.`);
    if (BlockDeviceMappings.some(({ DeviceName }) => DeviceName!.replace('xvd', 'sd') === Device.replace('xvd', 'sd')))
      return errorReply(call, 'InvalidParameterValue', `Attachment point ${Device} is already in use`);
    if (this.#modificationsOf(VolumeId).at(-1)?.modificationState === 'modifying')
      return errorReply(call, 'OperationNotPermitted', `${VolumeId} is being modified.`);
    this.#deletedWithInstance.delete(VolumeId);
    this.#passing.set(
      VolumeId,
      (item) => item.attachmentSet?.item && (item.attachmentSet.item[0].status = 'attaching'),
    );
    return this.#forward(call);
  }

  async #detach(call: Call): Promise<Reply> {
    const [held] = (await this.#volume(call)).Attachments ?? [];
    if (!held) return errorReply(call, 'IncorrectState', `${call.params.VolumeId} is in the 'available' state.`);
    const reply = await this.#forward(call);
    const attachment = { instanceId: held.InstanceId, device: held.Device, status: 'detaching' };
    if (reply.status === 200)
      this.#passing.set(call.params.VolumeId, (item) =>
        Object.assign(item, { status: 'in-use', attachmentSet: { item: [attachment] } }),
      );
    return reply;
  }

  #modificationsOf(id: string): Modification[] {
    return this.#modifications.filter(({ volumeId }) => volumeId === id);
  }

  async #modify(call: Call): Promise<Reply> {
    const volume = await this.#volume(call);
    const { VolumeId: volumeId, Size = volume.Size, VolumeType: targetVolumeType = volume.VolumeType! } = call.params;
    const earlier = this.#modificationsOf(volumeId);
    if (earlier.at(-1)?.modificationState.endsWith('ing'))
      return errorReply(
        call,
        'IncorrectModificationState',
        `${volumeId} cannot be modified in its modification state.`,
      );
    if (earlier.length >= this.#faults.mostVolumeChanges)
      return errorReply(call, 'VolumeModificationRateExceeded', 'The volume has been modified too often.');
    if (Number(Size) < volume.Size!) return errorReply(call, 'InvalidParameterValue', 'A volume cannot shrink.');
    const volumeModification = {
      volumeId,
      modificationState: 'modifying',
      targetSize: Number(Size),
      targetVolumeType,
      startTime: nextMoment(),
    };
    this.#modifications.push(volumeModification);
    return xmlReply({ ModifyVolumeResponse: { volumeModification } });
  }

  async #describeModifications(call: Call): Promise<Reply> {
    const last = this.#modificationsOf(call.params['Filter.1.Value.1']).at(-1);
    const reply = xmlReply({
      DescribeVolumesModificationsResponse: { volumeModificationSet: { item: last ? [last] : [] } },
    });
    if (last?.modificationState === 'optimizing' && !this.#faults.volumesKeepOptimizing)
      last.modificationState = 'completed';
    if (last?.modificationState !== 'modifying') return reply;
    last.statusMessage = this.#faults.volumeChangeFailure;
    last.modificationState = last.statusMessage ? 'failed' : 'optimizing';
    const change = { VolumeId: last.volumeId, Size: last.targetSize, VolumeType: last.targetVolumeType as any };
    if (!last.statusMessage) await clientsFor(this.#motoUrl, call.region).ec2.modifyVolume(change);
    return reply;
  }

  /** moto's snapshot grows with its volume. */
  async #snapshot(call: Call): Promise<Reply> {
    const reply = await this.#forward(call);
    if (reply.status !== 200) return reply;
    const { snapshotId, volumeSize } = parseXml(reply).CreateSnapshotResponse;
    this.#snapshotSizes.set(snapshotId, Number(volumeSize));
    this.#passing.set(snapshotId, (item) => (item.status = 'pending'));
    return reply;
  }

  async #describe(call: Call, kind: 'volume' | 'snapshot'): Promise<Reply> {
    const reply = await this.#forward(call);
    if (reply.status !== 200) return reply;
    const item = parseXml(reply)[`${call.action}Response`][`${kind}Set`].item ?? [];
    for (const one of item) {
      const id = one[`${kind}Id`];
      if (this.#snapshotSizes.has(id)) one.volumeSize = this.#snapshotSizes.get(id);
      for (const attachment of one.attachmentSet?.item ?? [])
        attachment.deleteOnTermination = this.#deletedWithInstance.has(id);
      this.#passing.get(id)?.(one);
      this.#passing.delete(id);
    }
    return xmlReply({ [`${call.action}Response`]: { [`${kind}Set`]: { item } } });
  }
}
