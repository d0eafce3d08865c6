import { randomBytes } from 'node:crypto';
import type { Market } from '../../../../packages/core/src/model/placement.ts';
import type { Faults } from './faults.ts';
import { type Call, errorReply, type Forward, listParam, parseXml, type Reply, xmlReply } from './wire.ts';

export interface Reservation {
  type: string;
  zone: string;
  total: number;
  /** `active` by default. */
  state?: string;
  platform?: string;
  isBlock?: boolean;
  /** The ARN of a resource group that it is in. */
  group?: string;
  placementGroup?: string;
}

/** What moto forgets of a launch. */
interface Placed {
  state: 'running' | 'stopped' | 'terminated';
  zone: string;
  group?: string;
  reservation?: string;
  target?: object;
  interfaceType?: string;
}

/** How many instances a launch may have, and what to do once it has them. */
interface Grant {
  most: number;
  params: Call['params'];
  take(ids: string[]): void;
}

const targetKey = 'CapacityReservationSpecification.CapacityReservationTarget.CapacityReservation';
const marketKey = 'InstanceMarketOptions.MarketType';
const reply = ({ action }: Call, body: object) => xmlReply({ [`${action}Response`]: body });

/** What moto lacks: capacity by zone and market, Capacity Reservations, placement groups and EFAs. */
export class Placement {
  readonly #forward: Forward;
  readonly #faults: Faults;
  readonly #groups = new Map<string, { id: string; tags: Record<string, string> }>();
  readonly #placed = new Map<string, Placed>();

  constructor(forward: Forward, faults: Faults) {
    this.#forward = forward;
    this.#faults = faults;
  }

  answer(call: Call): Reply | undefined {
    const { GroupName: name, CapacityReservationId: id } = call.params;
    switch (call.action) {
      case 'CreatePlacementGroup':
        return this.#createGroup(call);
      case 'DescribePlacementGroups':
        return this.#describeGroups(call);
      case 'DeletePlacementGroup':
        if (this.#membersOf(name).length > 0)
          return errorReply(call, 'InvalidPlacementGroup.InUse', `The placement group '${name}' is in use.`);
        return this.#groups.delete(name) ? reply(call, { return: true }) : unknownGroup(call, name);
      case 'DescribeCapacityReservations':
        return this.#describeReservations(call);
      case 'GetGroupsForCapacityReservation': {
        const groupArn = this.#faults.reservations.get(id)?.group;
        return reply(call, { capacityReservationGroupSet: { item: groupArn ? [{ groupArn }] : [] } });
      }
      default:
        return undefined;
    }
  }

  /** A reply is a refusal. */
  async grant(call: Call): Promise<Grant | Reply> {
    const { params } = call;
    const {
      InstanceType: type,
      'Placement.GroupName': group,
      'NetworkInterface.1.InterfaceType': interfaceType,
    } = params;
    const [id, arn] = [params[`${targetKey}Id`], params[`${targetKey}ResourceGroupArn`]];
    if (!(id ?? arn ?? group ?? interfaceType) && this.#faults.offers.length === 0)
      return { most: Infinity, params, take: () => undefined };

    const zone = await this.#zoneOf(call);
    const refusal = (await this.#refuseInterfaces(call)) ?? this.#refuseGroup(call, zone);
    if (refusal) return refusal;
    // moto keeps an instance's interfaces by their device index alone, and calls any market spot.
    const kept = Object.entries(params).filter(
      ([key, value]) => !/^NetworkInterface\.(?!1\.)/.test(key) && (key !== marketKey || value === 'spot'),
    );
    const note = (ids: string[], more: (index: number) => Partial<Placed> = () => ({})) =>
      ids.forEach((one, index) =>
        this.#placed.set(one, { state: 'running', zone, group, interfaceType, ...more(index) }),
      );

    if (id ?? arn) {
      const slots = this.#reservedSlots(call, zone);
      if (!Array.isArray(slots)) return slots;
      const target = id ? { capacityReservationId: id } : { capacityReservationResourceGroupArn: arn };
      // Unless it is told not to, EC2 makes up for a full group with on-demand instances.
      const fallsBack =
        arn && !params[marketKey] && !params['CapacityReservationSpecification.CapacityReservationPreference'];
      if (slots.length === 0 && !fallsBack)
        return errorReply(call, 'ReservationCapacityExceeded', 'The reservation does not have sufficient capacity.');
      return {
        most: fallsBack ? Infinity : slots.length,
        params: Object.fromEntries(kept),
        take: (ids) => note(ids, (index) => ({ reservation: slots[index], target })),
      };
    }
    const market: Market = params[marketKey] === 'spot' ? 'spot' : 'on-demand';
    const offers = this.#faults.offers.filter(
      (offer) => (offer.zone ?? zone) === zone && (offer.market ?? market) === market && (offer.type ?? type) === type,
    );
    return {
      most: Math.min(...offers.map(({ left }) => left)),
      params: Object.fromEntries(kept),
      take(ids) {
        for (const offer of offers) offer.left -= ids.length;
        note(ids);
      },
    };
  }

  noteChange(action: string, ids: string[]): void {
    const state = ({ Start: 'running', Stop: 'stopped', Terminate: 'terminated' } as const)[action.slice(0, -9)];
    for (const placed of ids.flatMap((id) => this.#placed.get(id) ?? [])) placed.state = state ?? placed.state;
  }

  /** Adds to a listing of instances what moto has forgotten. */
  complete(listing: Reply): Reply {
    const isPlain = ({ group, target, interfaceType }: Placed) => !(group ?? target ?? interfaceType);
    if (listing.status !== 200 || [...this.#placed.values()].every(isPlain)) return listing;
    const document = parseXml(listing);
    for (const { instancesSet } of document.DescribeInstancesResponse.reservationSet.item ?? []) {
      for (const instance of instancesSet.item) {
        const { state, group, reservation = '', target, interfaceType } = this.#placed.get(instance.instanceId) ?? {};
        const held = this.#faults.reservations.get(reservation);
        if (group) instance.placement.groupName = group;
        if (target) instance.capacityReservationSpecification = { capacityReservationTarget: target };
        if (held?.isBlock) instance.instanceLifecycle = 'capacity-block';
        if (held && state === 'running' && (held.state ?? 'active') === 'active')
          instance.capacityReservationId = reservation;
        const [primary] = instance.networkInterfaceSet?.item ?? [];
        if (primary && interfaceType) primary.interfaceType = 'efa';
      }
    }
    return xmlReply(document);
  }

  async #ask(call: Call, Action: string, query: Call['params']): Promise<any> {
    const params = { Action, Version: call.params.Version, ...query };
    return parseXml(await this.#forward({ ...call, action: Action, params }))[`${Action}Response`];
  }

  async #zoneOf(call: Call): Promise<string> {
    const subnet = call.params['NetworkInterface.1.SubnetId'] ?? call.params.SubnetId;
    const found = subnet && (await this.#ask(call, 'DescribeSubnets', { 'SubnetId.1': subnet }));
    return found?.subnetSet?.item[0].availabilityZone ?? `${call.region}a`;
  }

  async #refuseInterfaces(call: Call): Promise<Reply | undefined> {
    const { params } = call;
    const cards = Object.keys(params)
      .flatMap((key) => /^(NetworkInterface\.\d+\.)DeviceIndex$/.exec(key)?.[1] ?? [])
      .map((prefix) => ({
        card: Number(params[`${prefix}NetworkCardIndex`] ?? 0),
        device: params[`${prefix}DeviceIndex`],
        type: params[`${prefix}InterfaceType`] ?? 'interface',
      }));
    const efas = cards.filter(({ type }) => type.startsWith('efa'));
    if (efas.length === 0) return undefined;
    const types = await this.#ask(call, 'DescribeInstanceTypes', { 'InstanceType.1': params.InstanceType });
    const { efaInfo, maximumNetworkCards } = types.instanceTypeSet.item[0].networkInfo;
    const fault = [
      efas.length > Number(efaInfo?.maximumEfaInterfaces ?? 0) && 'The type does not support so many EFAs.',
      cards.some(({ card }) => card >= Number(maximumNetworkCards)) && 'The type has no such network card.',
      new Set(cards.map(({ card, device }) => `${card} ${device}`)).size < cards.length && 'A device index is taken.',
      cards[0].type === 'efa-only' && 'The primary interface cannot be EFA-only.',
      cards.length > 1 &&
        'NetworkInterface.1.AssociatePublicIpAddress' in params &&
        'A public address cannot be specified with several interfaces.',
    ].find(Boolean);
    return fault ? errorReply(call, 'InvalidParameterCombination', fault) : undefined;
  }

  /** A group that a test only names is taken to exist, unless its name is like Muster's. */
  #refuseGroup(call: Call, zone: string): Reply | undefined {
    const name = call.params['Placement.GroupName'];
    if (name === undefined) return undefined;
    if (call.params[marketKey] === 'capacity-block')
      return errorReply(call, 'InvalidParameterCombination', 'A block takes no placement group.');
    if (!this.#groups.has(name)) return name.startsWith('muster-') ? unknownGroup(call, name) : undefined;
    return this.#membersOf(name).some((member) => member.zone !== zone)
      ? errorReply(call, 'InvalidParameterValue', `The placement group '${name}' is in another zone.`)
      : undefined;
  }

  #membersOf(name: string): Placed[] {
    return [...this.#placed.values()].filter(({ group, state }) => group === name && state !== 'terminated');
  }

  #roomIn(id: string): number {
    const used = [...this.#placed.values()].filter(
      ({ reservation, state }) => reservation === id && state === 'running',
    );
    return this.#faults.reservations.get(id)!.total - used.length;
  }

  /** The reservation's id for each instance that could start. */
  #reservedSlots(call: Call, zone: string): string[] | Reply {
    const { params } = call;
    const [id, arn] = [params[`${targetKey}Id`], params[`${targetKey}ResourceGroupArn`]];
    const named = [...this.#faults.reservations].filter(([key, { group }]) => (id ? key === id : group === arn));
    if (id && named.length === 0) return unknownReservation(call, id);
    const matching = named.filter(
      ([, held]) =>
        held.type === params.InstanceType &&
        held.zone === zone &&
        held.placementGroup === params['Placement.GroupName'] &&
        (held.isBlock ?? false) === (params[marketKey] === 'capacity-block'),
    );
    if (id && matching.length === 0) return errorReply(call, 'InvalidParameterValue', 'The attributes do not match.');
    const active = matching.filter(([, { state = 'active' }]) => state === 'active');
    if (id && active.length === 0)
      return errorReply(call, 'InvalidParameterValue', `Capacity Reservation ${id} is not active.`);
    return active.flatMap(([key]) => Array.from({ length: this.#roomIn(key) }, () => key));
  }

  #describeReservations(call: Call): Reply {
    const { reservations } = this.#faults;
    const [ids, types] = [listParam(call, 'CapacityReservationId'), listParam(call, 'Filter.1.Value')];
    const unknown = ids.find((id) => !reservations.has(id));
    if (unknown) return unknownReservation(call, unknown);
    const item = [...reservations]
      .filter(([id, { type }]) => (ids.length > 0 ? ids.includes(id) : types.includes(type)))
      .map(([id, held]) => ({
        capacityReservationId: id,
        instanceType: held.type,
        instancePlatform: held.platform ?? 'Linux/UNIX',
        availabilityZone: held.zone,
        tenancy: 'default',
        totalInstanceCount: held.total,
        availableInstanceCount: this.#roomIn(id),
        state: held.state ?? 'active',
        reservationType: held.isBlock ? 'capacity-block' : undefined,
        placementGroupArn:
          held.placementGroup && `arn:aws:ec2:${call.region}:123456789012:placement-group/${held.placementGroup}`,
      }));
    return reply(call, { capacityReservationSet: { item } });
  }

  #createGroup(call: Call): Reply {
    const { params } = call;
    if (this.#groups.has(params.GroupName))
      return errorReply(call, 'InvalidPlacementGroup.Duplicate', `The placement group '${params.GroupName}' exists.`);
    const keys = Object.keys(params).filter((key) => key.endsWith('.Key'));
    const tags = Object.fromEntries(keys.map((key) => [params[key], params[key.replace(/Key$/, 'Value')]]));
    const id = `pg-${randomBytes(9).toString('hex').slice(1)}`;
    this.#groups.set(params.GroupName, { id, tags });
    return reply(call, { placementGroup: { groupName: params.GroupName, groupId: id, state: 'available' } });
  }

  #describeGroups(call: Call): Reply {
    const { 'Filter.1.Name': filter, 'Filter.1.Value.1': wanted } = call.params;
    const item = [...this.#groups]
      .filter(([, { tags }]) => !filter || (filter === 'tag-key' ? wanted in tags : tags[filter.slice(4)] === wanted))
      .map(([groupName, { id, tags }]) => ({
        groupName,
        groupId: id,
        state: 'available',
        strategy: 'cluster',
        tagSet: { item: Object.entries(tags).map(([key, value]) => ({ key, value })) },
      }));
    return reply(call, { placementGroupSet: { item } });
  }
}

function unknownGroup(call: Call, name: string): Reply {
  return errorReply(call, 'InvalidPlacementGroup.Unknown', `The placement group '${name}' is unknown.`);
}

function unknownReservation(call: Call, id: string): Reply {
  return errorReply(call, 'InvalidCapacityReservationId.NotFound', `The ID '${id}' does not exist.`);
}
