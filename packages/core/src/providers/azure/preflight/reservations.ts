import { list as listVms } from '@azure/arm-compute/api/virtualMachines';
import { plural } from '../../../base/wording.ts';
import type { Demand, MachineDemand } from '../../../cloud/demand.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { optionalLook } from '../../../cloud/optional-look.ts';
import { marketsOf } from '../../../model/placement.ts';
import { isSame, keyOf } from '../ids.ts';
import { groupName } from '../names.ts';
import { collectInGroup } from '../pages.ts';
import { listReservations, nameOfGroup, type Reservation, roomIn } from '../placement/reservations.ts';
import { homeOf, zoning } from '../placement/zoning.ts';
import type { AzureSession } from '../session.ts';
import { isOwnedBy } from '../tags.ts';

/** How many new machines fit in their pool's reservation. One that cannot be read is taken to hold them all. */
export async function countReserved(
  session: AzureSession,
  demand: Demand,
  findings: Findings,
): Promise<Map<MachineDemand, number>> {
  const left = new Map<string, number>();
  const counts = new Map<MachineDemand, number>();
  for (const wanted of demand.machines) {
    const { action, pool, count, required } = wanted;
    if (action !== 'launch' || pool.reservation === undefined) continue;
    const about = {
      subject: `The reservation of ${pool.name}`,
      permission: 'Microsoft.Compute/capacityReservationGroups/capacityReservations/read',
    };
    const reading = session.attempt('read the reservation', takeRoom(session, demand, wanted, left));
    const fitting = (await optionalLook(findings, about, reading)) ?? count;
    counts.set(wanted, fitting);
    if (fitting === count) continue;
    const lack = `The capacity reservation group ${nameOfGroup(pool.reservation)} has room for ${fitting} of ${plural(count, `new ${pool.name} node`)}.`;
    const fix = 'Raise its capacity with `az capacity reservation update`, or ask for fewer.';
    const others = marketsOf(pool).filter((market) => market !== 'reserved');
    if (others.length > 0) findings.notes.push(`${lack} The rest will be ${others.join(' or ')} VMs.`);
    else (fitting < required ? findings.faults : findings.notes).push(`${lack} ${fix}`);
  }
  return counts;
}

/** How many fit. `left` has the room that earlier pools have left in each reservation. */
async function takeRoom(
  session: AzureSession,
  demand: Demand,
  { pool, types, count }: MachineDemand,
  left: Map<string, number>,
): Promise<number> {
  const { cluster } = demand;
  const offers = await zoning.offers(cluster, pool.name);
  const zones = [homeOf(cluster, pool.name), ...offers.map(({ name }) => name)];
  const all = (await listReservations(session, pool.reservation ?? '')) ?? [];
  let fitting = 0;
  for (const it of all.filter(({ type, zone }) => zones.includes(zone) && types.some((one) => isSame(one, type)))) {
    const key = keyOf(`${it.groupId}/${it.name}`);
    const room = left.get(key) ?? (await roomAfter(session, demand, it));
    const taken = Math.min(room, count - fitting);
    left.set(key, room - taken);
    fitting += taken;
  }
  return fitting;
}

/** With what the plan removes. */
async function roomAfter(session: AzureSession, demand: Demand, reservation: Reservation): Promise<number> {
  const { cluster, network, released } = demand;
  const vms = network ? [] : await collectInGroup(listVms(session.arm, groupName(cluster)));
  const freed = released.filter(
    ({ action, machine: { market, type, zone } }) =>
      action === 'remove' && market === 'reserved' && isSame(type, reservation.type) && zone === reservation.zone,
  );
  const ours = vms.filter((vm) => isOwnedBy(cluster.id, vm));
  return freed.length + (await roomIn(session, reservation, ours));
}
