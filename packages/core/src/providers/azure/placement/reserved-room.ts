import type { VirtualMachine } from '@azure/arm-compute/models/compute';
import type { Outcome } from '../../../cloud/contract.ts';
import { reject } from '../../../cloud/outcomes.ts';
import { isSame } from '../ids.ts';
import type { AzureSession } from '../session.ts';
import { describeSlot, listReservations, nameOfGroup, type Reservation, roomIn } from './reservations.ts';

/** How many VMs of a batch may be asked for, and the answer for the rest. */
export interface ReservedRoom {
  room: number;
  refusal: Outcome;
}

export async function reservedRoomFor(
  session: AzureSession,
  slot: Pick<Reservation, 'groupId' | 'type' | 'zone'>,
  ours: readonly VirtualMachine[],
): Promise<ReservedRoom> {
  const { groupId, type, zone } = slot;
  const all = await listReservations(session, groupId);
  const reservation = all?.find((it) => isSame(it.type, type) && it.zone === zone);
  const lack = !all
    ? "is gone. Change the pool's `reservation`"
    : reservation
      ? `has no more room for ${describeSlot(slot)}. Raise its capacity with \`az capacity reservation update\``
      : `reserves no ${describeSlot(slot)}. Add that with \`az capacity reservation create\``;
  return {
    room: reservation ? await roomIn(session, reservation, ours) : 0,
    refusal: reject('capacity', `The capacity reservation group ${nameOfGroup(groupId)} ${lack}.`),
  };
}
