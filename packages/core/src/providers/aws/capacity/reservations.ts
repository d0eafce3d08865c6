import {
  type CapacityReservation,
  paginateDescribeCapacityReservations,
  paginateGetGroupsForCapacityReservation,
} from '@aws-sdk/client-ec2';
import { formatMoment } from '../../../base/wording.ts';
import { tolerating } from '../errors.ts';
import { collect } from '../pages.ts';
import type { AwsSession } from '../session.ts';

/** The reservation with this id, or those of these types in the group with this ARN. */
export async function findReservations(
  { ec2: client }: AwsSession,
  target: string,
  types: readonly string[],
): Promise<CapacityReservation[]> {
  const isGroup = target.startsWith('arn:');
  const query = isGroup
    ? { Filters: [{ Name: 'instance-type', Values: [...types] }] }
    : { CapacityReservationIds: [target] };
  const listing = collect(paginateDescribeCapacityReservations({ client }, query), (page) => page.CapacityReservations);
  const found = (await tolerating(/^InvalidCapacityReservationId\./, listing)) ?? [];
  if (!isGroup) return found;
  // EC2 lists no group's members, only a reservation's groups.
  const members = found
    .filter((reservation) => !hasEnded(reservation))
    .map(async (reservation) => {
      const { CapacityReservationId } = reservation;
      const pages = paginateGetGroupsForCapacityReservation({ client }, { CapacityReservationId });
      const groups = await collect(pages, (page) => page.CapacityReservationGroups);
      return groups.some(({ GroupArn }) => GroupArn === target) ? [reservation] : [];
    });
  return (await Promise.all(members)).flat();
}

export function hasEnded({ State = 'active' }: CapacityReservation): boolean {
  return /^(expired|cancell|failed|payment-failed|unsupported)/.test(State);
}

export function roomIn({ State, AvailableInstanceCount = 0 }: CapacityReservation): number {
  return State === 'active' ? AvailableInstanceCount : 0;
}

/** A sentence, for one that cannot be launched into now. */
export function explainInactive({ CapacityReservationId: id, State, StartDate }: CapacityReservation): string {
  const start = State === 'scheduled' && StartDate ? `, and starts at ${formatMoment(StartDate.getTime())}` : '';
  return `${id} is ${State}${start}.`;
}
