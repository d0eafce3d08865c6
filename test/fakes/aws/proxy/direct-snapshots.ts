import { createHash } from 'node:crypto';
import { clientsFor } from '../clients.ts';
import { errorReply, jsonReply, parseXml, xmlReply, type Call, type Forward, type Reply } from './wire.ts';

const blockBytes = 524_288;

interface Snapshot {
  status: 'pending' | 'completed' | 'error';
  sizeGb: number;
  digests: Map<number, Buffer>;
}

const sha256 = (data: Buffer) => createHash('sha256').update(data).digest();

/** moto's EBS direct API keeps whatever it is sent, in blocks of 512 bytes. This gives it the real one's rules. */
export class DirectSnapshots {
  readonly #motoUrl: string;
  readonly #forward: Forward;
  readonly #starts = new Map<string, Reply>();
  readonly #snapshots = new Map<string, Snapshot>();

  constructor(motoUrl: string, forward: Forward) {
    this.#motoUrl = motoUrl;
    this.#forward = forward;
  }

  answer(call: Call): Promise<Reply> | Reply | undefined {
    const snapshot = this.#snapshots.get(call.params.SnapshotId);
    if (call.action === 'DeleteSnapshot' && snapshot) return this.#delete(call);
    if (call.service !== 'ebs') return undefined;
    if (call.action === 'StartSnapshot') return this.#start(call);
    if (!snapshot) return errorReply(call, 'ResourceNotFoundException', 'The snapshot does not exist.', 404);
    if (snapshot.status !== (/^(List|Get)/.test(call.action) ? 'completed' : 'pending'))
      return errorReply(call, 'ValidationException', `The snapshot is ${snapshot.status}.`);
    if (call.action === 'PutSnapshotBlock') return this.#put(call, snapshot);
    if (call.action === 'CompleteSnapshot') return this.#complete(call, snapshot);
    return call.action === 'ListSnapshotBlocks' ? this.#list(call) : this.#forward(call);
  }

  /** moto lists a snapshot as completed from its start. */
  mendListing(reply: Reply): Reply {
    if (reply.status !== 200 || this.#snapshots.size === 0) return reply;
    const document = parseXml(reply);
    for (const item of document.DescribeSnapshotsResponse.snapshotSet.item ?? [])
      item.status = this.#snapshots.get(item.snapshotId)?.status ?? item.status;
    return xmlReply(document);
  }

  /** Undefined for one that was not made through this API. */
  find(id: string): Snapshot | undefined {
    return this.#snapshots.get(id);
  }

  async #start(call: Call): Promise<Reply> {
    const { ClientToken, VolumeSize, Timeout = 60 } = JSON.parse(String(call.rest!.body));
    if (Timeout < 10 || Timeout > 4320 || !(VolumeSize >= 1 && VolumeSize <= 65_536))
      return errorReply(call, 'ValidationException', 'The timeout or the size is out of range.');
    const earlier = this.#starts.get(ClientToken);
    if (earlier) return earlier;
    const started = JSON.parse((await this.#forward(call)).body);
    // moto takes the snapshot of a volume that it makes for the purpose, and keeps.
    const { ec2 } = clientsFor(this.#motoUrl, call.region);
    const { Snapshots } = await ec2.describeSnapshots({ SnapshotIds: [started.SnapshotId] });
    await ec2.deleteVolume({ VolumeId: Snapshots![0].VolumeId });
    this.#snapshots.set(started.SnapshotId, { status: 'pending', sizeGb: VolumeSize, digests: new Map() });
    const reply = jsonReply({ ...started, BlockSize: blockBytes }, 201);
    if (ClientToken) this.#starts.set(ClientToken, reply);
    return reply;
  }

  async #put(call: Call, snapshot: Snapshot): Promise<Reply> {
    const { headers, rest } = call;
    const [index, digest] = [Number(call.params.BlockIndex), sha256(rest!.body)];
    if (rest!.body.length !== blockBytes || Number(headers['x-amz-data-length']) !== blockBytes)
      return errorReply(call, 'ValidationException', `A block has ${blockBytes} bytes.`);
    if (!Number.isInteger(index) || index * blockBytes >= snapshot.sizeGb * 2 ** 30)
      return errorReply(call, 'ValidationException', 'The block lies outside the volume.');
    if (headers['x-amz-checksum-algorithm'] !== 'SHA256' || headers['x-amz-checksum'] !== digest.toString('base64'))
      return errorReply(call, 'ValidationException', 'The checksum does not match the data.');
    snapshot.digests.set(index, digest);
    return this.#forward(call);
  }

  /** EBS answers at once, and shows only in the snapshot's state whether it was whole. */
  async #complete(call: Call, snapshot: Snapshot): Promise<Reply> {
    const digests = [...snapshot.digests].toSorted(([a], [b]) => a - b).map(([, digest]) => digest);
    const linear = sha256(Buffer.concat(digests)).toString('base64');
    const { 'x-amz-changedblockscount': count, 'x-amz-checksum': checksum = linear } = call.headers;
    snapshot.status = Number(count) === digests.length && checksum === linear ? 'completed' : 'error';
    await this.#forward(call);
    return jsonReply({ Status: 'pending' }, 202);
  }

  async #list(call: Call): Promise<Reply> {
    const listing = JSON.parse((await this.#forward(call)).body);
    const Blocks = listing.Blocks.map((block: any) => ({ ...block, BlockIndex: Number(block.BlockIndex) }));
    const inOrder = Blocks.toSorted((a: any, b: any) => a.BlockIndex - b.BlockIndex);
    return jsonReply({ ...listing, Blocks: inOrder, BlockSize: blockBytes });
  }

  async #delete(call: Call): Promise<Reply> {
    const reply = await this.#forward(call);
    if (reply.status === 200) this.#snapshots.delete(call.params.SnapshotId);
    return reply;
  }
}
