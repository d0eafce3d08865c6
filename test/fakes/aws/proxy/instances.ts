import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Faults } from './faults.ts';
import { Placement } from './placement.ts';
import { errorReply, listParam, parseXml, xmlReply, type Call, type Forward, type Reply } from './wire.ts';

/** Makes moto launch, list and power instances as EC2 does. */
export class Instances {
  readonly #forward: Forward;
  readonly #faults: Faults;
  readonly #placement: Placement;
  readonly #launches = new Map<string, { params: Call['params']; reply: Reply }>();
  readonly #pages = new Map<string, any[]>();
  readonly #terminated = new Set<string>();
  readonly #lackedCapacity = new Set<string>();
  /** The call that gave each Elastic IP its present holder. */
  readonly #associations = new Map<string, Call>();

  constructor(forward: Forward, faults: Faults) {
    this.#forward = forward;
    this.#faults = faults;
    this.#placement = new Placement(forward, faults);
  }

  answer(call: Call): Promise<Reply> | Reply | undefined {
    if (call.action === 'RunInstances') return this.#run(call).then((reply) => this.#withIndexes(reply));
    if (call.action === 'AssociateAddress') this.#associations.set(call.params.AllocationId, call);
    if (call.action === 'DescribeInstances')
      return this.#describe(call).then((reply) =>
        this.#placement.complete(this.#withReasons(this.#withIndexes(reply))),
      );
    if (/^(Start|Stop|Reboot|Terminate)Instances$/.test(call.action)) return this.#change(call);
    if (call.action === 'ModifyInstanceAttribute' && 'InstanceType.Value' in call.params) return this.#retype(call);
    return this.#placement.answer(call);
  }

  #withIndexes(reply: Reply): Reply {
    if (!this.#faults.equalLaunchIndexes) return reply;
    return { ...reply, body: reply.body.replaceAll(/<amiLaunchIndex>\d+/g, '<amiLaunchIndex>0') };
  }

  #withReasons(reply: Reply): Reply {
    if (this.#lackedCapacity.size === 0 || reply.status !== 200) return reply;
    const document = parseXml(reply);
    const code = 'Server.InsufficientInstanceCapacity';
    for (const { instancesSet } of document.DescribeInstancesResponse.reservationSet.item ?? [])
      for (const instance of instancesSet.item)
        if (this.#lackedCapacity.has(instance.instanceId))
          instance.stateReason = { code, message: `${code}: Insufficient capacity.` };
    return xmlReply(document);
  }

  async #terminateForCapacity(call: Call, { body }: Reply): Promise<void> {
    for (const id of new Set(body.match(/(?<=<instanceId>)[^<]+/g))) {
      const params = { Action: 'TerminateInstances', Version: call.params.Version, 'InstanceId.1': id };
      await this.#change({ ...call, action: params.Action, params });
      this.#lackedCapacity.add(id);
    }
  }

  /** moto changes the type of a running instance too. */
  async #retype(call: Call): Promise<Reply> {
    const { InstanceId, Version } = call.params;
    const { body } = await this.#forward({
      ...call,
      params: { Action: 'DescribeInstances', Version, 'InstanceId.1': InstanceId },
    });
    if (body.includes('<name>stopped</name>')) return this.#forward(call);
    return errorReply(call, 'IncorrectInstanceState', `The instance '${InstanceId}' is not in the 'stopped' state.`);
  }

  /** moto launches `MinCount`, and ignores the token. */
  async #run(call: Call): Promise<Reply> {
    const { ClientToken = randomUUID(), InstanceType, MinCount, MaxCount } = call.params;
    if (ClientToken.length > 64)
      return errorReply(call, 'InvalidParameterValue', 'The client token is longer than 64 characters.');
    const key = `${call.region} ${ClientToken}`;
    const earlier = this.#launches.get(key);
    if (earlier && isDeepStrictEqual(earlier.params, call.params)) return earlier.reply;
    if (earlier)
      return errorReply(call, 'IdempotentParameterMismatch', 'The token was used before, with other arguments.');

    const grant = await this.#placement.grant(call);
    if ('status' in grant) return grant;
    const { capacity } = this.#faults;
    const caps = [InstanceType, '*'].filter((type) => capacity.has(type));
    const count = Math.min(Number(MaxCount), grant.most, ...caps.map((type) => capacity.get(type)!));
    if (count < Number(MinCount)) {
      return errorReply(
        call,
        'InsufficientInstanceCapacity',
        `There is not enough ${InstanceType} capacity in this zone.`,
        500,
      );
    }
    const reply = await this.#forward({ ...call, params: { ...grant.params, MinCount: String(count) } });
    const address = call.params['NetworkInterface.1.PrivateIpAddress'];
    // moto breaks on an address that is taken.
    if (address && reply.status === 500)
      return errorReply(call, 'InvalidIPAddress.InUse', `Address ${address} is in use.`);
    if (reply.status !== 200) return reply;
    for (const type of caps) capacity.set(type, capacity.get(type)! - count);
    grant.take([...new Set(reply.body.match(/(?<=<instanceId>)[^<]+/g))]);
    await this.#tagInterfaces(call, reply);
    if (this.#faults.lateShortages.has(InstanceType)) await this.#terminateForCapacity(call, reply);
    this.#launches.set(key, { params: call.params, reply });
    return reply;
  }

  /** moto ignores the tags for a launch's interfaces. */
  async #tagInterfaces(call: Call, { body }: Reply): Promise<void> {
    const entries = Object.entries(call.params);
    const [type] = entries.find(([key, value]) => key.endsWith('.ResourceType') && value === 'network-interface') ?? [];
    if (!type) return;
    const prefix = type.replace('ResourceType', '');
    const tags = entries.flatMap(([key, value]) =>
      key.startsWith(`${prefix}Tag.`) ? [[key.slice(prefix.length), value]] : [],
    );
    const ids = [...new Set(body.match(/\beni-[\da-f]{8,17}\b/g))].map((id, index) => [`ResourceId.${index + 1}`, id]);
    const params = { Action: 'CreateTags', Version: call.params.Version, ...Object.fromEntries([...tags, ...ids]) };
    await this.#forward({ ...call, params });
  }

  /** moto pages by reservation. Here a page holds so many instances, and the second is empty, as EC2's may be. */
  async #describe(call: Call): Promise<Reply> {
    const { NextToken, MaxResults = '1000', ...params } = call.params;
    const size = Math.min(Number(MaxResults), this.#faults.pageSize);
    if (NextToken !== undefined) {
      const rest = this.#pages.get(NextToken);
      return rest
        ? this.#page(rest[0], rest.slice(1))
        : errorReply(call, 'InvalidParameterValue', 'Unknown NextToken.');
    }
    const reply = await this.#forward({
      ...call,
      params: 'InstanceId.1' in params ? params : { ...params, MaxResults: '1000000' },
    });
    if (reply.status !== 200 || reply.body.split('<amiLaunchIndex>').length - 1 <= size) return reply;

    const singles = parseXml(reply).DescribeInstancesResponse.reservationSet.item.flatMap((reservation: any) =>
      reservation.instancesSet.item.map((instance: any) => ({ ...reservation, instancesSet: { item: [instance] } })),
    );
    const rest = [[]];
    for (let start = size; start < singles.length; start += size) rest.push(singles.slice(start, start + size));
    return this.#page(singles.slice(0, size), rest);
  }

  #page(item: any[], rest: any[]): Reply {
    const nextToken = rest.length > 0 ? randomUUID() : undefined;
    if (nextToken) this.#pages.set(nextToken, rest);
    return xmlReply({ DescribeInstancesResponse: { reservationSet: { item }, nextToken } });
  }

  /** moto brings a terminated instance back to life, and fails when it is terminated twice. */
  async #change(call: Call): Promise<Reply> {
    const ids = listParam(call, 'InstanceId');
    const dead = ids.find((id) => this.#terminated.has(id));
    if (dead && /^(Start|Stop)/.test(call.action)) {
      return errorReply(call, 'IncorrectInstanceState', `The instance '${dead}' is not in a state that allows this.`);
    }
    const live = ids.filter((id) => !this.#terminated.has(id));
    if (live.length === 0) return xmlReply({ [`${call.action}Response`]: { requestId: randomUUID() } });
    const { Action, Version } = call.params;
    const params = { Action, Version, ...Object.fromEntries(live.map((id, index) => [`InstanceId.${index + 1}`, id])) };
    const reply = await this.#forward({ ...call, params });
    if (reply.status === 200 && call.action === 'TerminateInstances') for (const id of live) this.#terminated.add(id);
    if (reply.status === 200) this.#placement.noteChange(call.action, live);
    // moto takes an Elastic IP from an instance that stops, and gives it another address when it starts.
    if (/^(Start|Stop)/.test(call.action))
      for (const association of this.#associations.values()) await this.#forward(association);
    return reply;
  }
}
