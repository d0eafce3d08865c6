import type { Demand } from '../../../cloud/demand.ts';
import type { Findings } from '../../../cloud/findings.ts';
import { optionalLook } from '../../../cloud/optional-look.ts';
import type { Quota } from '../../../cloud/quota.ts';
import { explainInactive, findReservations, roomIn } from '../capacity/reservations.ts';
import type { AwsSession } from '../session.ts';

/** The room in each reservation that a plan draws on, as a quota whose id is the pool's `reservation`. */
export async function readReservationRoom(
  session: AwsSession,
  demands: readonly Demand[],
  findings: Findings,
): Promise<Quota[]> {
  const launches = demands.flatMap(({ machines }) => machines).filter(({ action }) => action === 'launch');
  const targets = new Set(launches.flatMap(({ pool }) => pool.reservation ?? []));
  const quotas = [...targets].map(async (target): Promise<Quota[]> => {
    const types = launches.flatMap((launch) => (launch.pool.reservation === target ? launch.types : []));
    const found = await optionalLook(
      findings,
      { subject: `The room in ${target}`, permission: 'ec2:DescribeCapacityReservations' },
      session.attempt('read it', findReservations(session, target, types)),
    );
    if (!found) return [];
    const isActive = found.some(({ State }) => State === 'active');
    const freed = demands.flatMap(({ cluster, released }) =>
      released.filter(
        ({ machine: { market, state, pool } }) =>
          market === 'reserved' &&
          state === 'running' &&
          cluster.template.pools.some(({ name, reservation }) => name === pool && reservation === target),
      ),
    );
    const left = isActive ? found.reduce((sum, reservation) => sum + roomIn(reservation), freed.length) : 0;
    const cause = found[0] ? explainInactive(found[0]) : 'It has ended.';
    const fix = isActive
      ? 'Ask for fewer nodes, reserve more, or add `spot: prefer` to use other capacity too.'
      : `${cause} Start these nodes while a reservation is active.`;
    return [{ id: target, unit: `instances of ${target}`, left, fix }];
  });
  return (await Promise.all(quotas)).flat();
}
