import type { CapacityReservation, Image } from '@aws-sdk/client-ec2';
import { defined } from '../../../base/defined.ts';
import { formatMoment } from '../../../base/wording.ts';
import type { Findings } from '../../../cloud/findings.ts';
import type { Pool } from '../../../model/template.ts';
import type { Reserved } from '../details.ts';
import { isWindows } from '../platform.ts';
import type { AwsSession } from '../session.ts';
import { readPoolSettings } from '../settings.ts';
import { typeOf } from '../sizes.ts';
import { explainInactive, findReservations, hasEnded, roomIn } from './reservations.ts';

interface ReservationRequest {
  pool: Pool;
  image: Image | undefined;
  /** What the record holds, if the pool has had this very reservation. */
  before: Reserved | undefined;
}

/** Checks that the pool's nodes could use its reservation. Whether they all fit is for `preflight`, which knows how many start. */
export async function resolveReservation(
  session: AwsSession,
  { pool, image, before }: ReservationRequest,
  { faults, notes }: Findings,
): Promise<Reserved | undefined> {
  const { reservation: target, name } = pool;
  if (target === undefined) return undefined;
  const found = await findReservations(session, target, pool.sizes.map(typeOf));
  const live = found.filter((reservation) => !hasEnded(reservation));
  if (live.length === 0) {
    const { region } = session.settings;
    const absent = target.startsWith('arn:')
      ? `${target} holds no reservation of ${pool.sizes.join(' or ')} in ${region}.`
      : `This account has no reservation ${target} in ${region}.`;
    const cause = found[0] ? explainInactive(found[0]) : absent;
    // A cluster must stay editable when its reservation has run out.
    if (before) notes.push(`${cause} So ${name} gets no more reserved nodes.`);
    else faults.push(`pools.${name}.reservation: ${cause} Name another, or remove the key.`);
    return before;
  }

  const obstacles = live.map((reservation) => obstacleTo(reservation, pool, image));
  const [first, ...others] = live.filter((_, index) => !obstacles[index]).toSorted((a, b) => roomIn(b) - roomIn(a));
  if (!first) {
    faults.push(`pools.${name}.reservation: ${live[0]?.CapacityReservationId} ${obstacles[0]}`);
    return undefined;
  }
  // One launch names one kind of reservation, and one placement group.
  const kind = kindOf(first);
  const alike = [first, ...others.filter((other) => JSON.stringify(kindOf(other)) === JSON.stringify(kind))];
  if (alike.length <= others.length)
    notes.push(
      `The reservations of ${target} differ in kind or placement group, so ${name} uses only those like ${first.CapacityReservationId}.`,
    );
  notes.push(...notesOn(first, pool));
  return {
    zones: [...new Set(alike.flatMap(({ AvailabilityZone }) => AvailabilityZone ?? []))],
    types: [...new Set(alike.flatMap(({ InstanceType }) => InstanceType ?? []))],
    ...kind,
  };
}

function kindOf(reservation: CapacityReservation): Pick<Reserved, 'marketType' | 'placementGroup'> {
  const { ReservationType, Interruptible, PlacementGroupArn } = reservation;
  const interruptible = Interruptible ? 'interruptible-capacity-reservation' : undefined;
  return defined({
    marketType: ReservationType === 'capacity-block' ? ReservationType : interruptible,
    placementGroup: PlacementGroupArn?.replace(/^.*?:placement-group\//, ''),
  } as const);
}

/** Follows the reservation's id. */
function obstacleTo(reservation: CapacityReservation, pool: Pool, image: Image | undefined): string | undefined {
  const { InstanceType: type = '', AvailabilityZone: zone = '', InstancePlatform: platform } = reservation;
  if (!pool.sizes.map(typeOf).includes(type))
    return `is for ${type}, not ${pool.sizes.join(' or ')}. Give the pool that size.`;
  if (pool.zone !== null && pool.zone !== zone) return `lies in ${zone}, not ${pool.zone}. Remove the pool's zone.`;
  if (Array.isArray(pool.zones) && !pool.zones.includes(zone)) return `lies in ${zone}. Add that to the pool's zones.`;
  // The two spell some platforms differently, so only the commonest are compared.
  const billedAs = image && (image.PlatformDetails ?? (isWindows(image) ? 'Windows' : 'Linux/UNIX'));
  const isCommon = (name: string | undefined): boolean => name === 'Linux/UNIX' || name === 'Windows';
  if (billedAs && platform && billedAs !== platform && (isCommon(billedAs) || isCommon(platform)))
    return `is for ${platform}, and the image is billed as ${billedAs}. Choose another image.`;
  if (reservation.Tenancy === 'dedicated' || reservation.OutpostArn)
    return 'is for Dedicated Instances or an Outpost, where Muster starts no nodes. Name another.';
  const [{ placement_group: named }, { marketType, placementGroup }] = [readPoolSettings(pool), kindOf(reservation)];
  if (named !== undefined && marketType === 'capacity-block')
    return "is a Capacity Block, which takes no placement group. Remove the pool's placement_group.";
  if (named !== undefined && placementGroup !== undefined && named !== placementGroup)
    return `lies in the placement group ${placementGroup}, not ${named}. Remove the pool's placement_group.`;
  return undefined;
}

function* notesOn(reservation: CapacityReservation, pool: Pool): Iterable<string> {
  const { CapacityReservationId: id, State, EndDate } = reservation;
  const { marketType, placementGroup } = kindOf(reservation);
  if (State !== 'active')
    yield `${explainInactive(reservation)} ${pool.name} gets no reserved node until it is active.`;
  if (marketType === 'capacity-block') {
    const end = EndDate ? ` at ${formatMoment(EndDate.getTime())}` : '';
    yield `${id} is a Capacity Block, and was paid for in advance. AWS deletes its nodes, with their root disks, from 30 minutes before it ends${end}.`;
    return;
  }
  yield `Cost: AWS bills ${id} whether or not nodes run in it, and \`destroy\` does not cancel it.`;
  if (marketType)
    yield `${id} is interruptible: its owner may take it back, which deletes its nodes with their root disks.`;
  if (pool.fabric && placementGroup === undefined && readPoolSettings(pool).placement_group === undefined)
    yield `${id} lies in no placement group, so the reserved nodes of ${pool.name} may not be close together.`;
}
