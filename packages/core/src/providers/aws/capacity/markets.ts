import type { Instance, RunInstancesRequest } from '@aws-sdk/client-ec2';
import { type Market, marketsOf } from '../../../model/placement.ts';
import type { Pool } from '../../../model/template.ts';
import type { PoolDetails } from '../details.ts';
import { readPoolSettings } from '../settings.ts';

export function marketFor(pool: Pool, batch: { market?: Market | undefined }): Market {
  return batch.market ?? marketsOf(pool)[0] ?? 'on-demand';
}

export function marketOptions(
  pool: Pool,
  { reserved }: PoolDetails,
  market: Market,
): Pick<RunInstancesRequest, 'InstanceMarketOptions' | 'CapacityReservationSpecification'> {
  switch (market) {
    case 'on-demand':
      return {};
    case 'spot': {
      const MaxPrice = readPoolSettings(pool).spot_price?.toString();
      // A persistent request would launch a node again after Muster had deleted it.
      const SpotOptions = {
        SpotInstanceType: 'one-time',
        InstanceInterruptionBehavior: 'terminate',
        MaxPrice,
      } as const;
      return { InstanceMarketOptions: { MarketType: 'spot', SpotOptions } };
    }
    case 'reserved': {
      const { reservation } = pool;
      return {
        InstanceMarketOptions: reserved?.marketType && { MarketType: reserved.marketType },
        CapacityReservationSpecification: reservation?.startsWith('arn:')
          ? {
              // Otherwise a full group gives on-demand instances.
              CapacityReservationPreference: reserved?.marketType ? undefined : 'capacity-reservations-only',
              CapacityReservationTarget: { CapacityReservationResourceGroupArn: reservation },
            }
          : { CapacityReservationTarget: { CapacityReservationId: reservation } },
      };
    }
  }
}

/** Why the market surely has no such machine. EC2 would call the request invalid, and no other market would be tried. */
export function knownShortage(
  pool: Pool,
  { reserved, noSpot }: PoolDetails,
  { market, type, zone }: { market: Market; type: string; zone: string | undefined },
): string | undefined {
  if (market === 'spot' && noSpot?.includes(type)) return `AWS offers no spot ${type}.`;
  // A group's members change.
  if (market !== 'reserved' || !reserved || !pool.reservation?.startsWith('cr-')) return undefined;
  if (reserved.types.includes(type) && (zone === undefined || reserved.zones.includes(zone))) return undefined;
  return `${pool.reservation} holds only ${reserved.types.join(', ')} in ${reserved.zones.join(', ')}.`;
}

export function targetsReservation({ InstanceLifecycle, CapacityReservationSpecification }: Instance): boolean {
  const { CapacityReservationId: id, CapacityReservationResourceGroupArn: group } =
    CapacityReservationSpecification?.CapacityReservationTarget ?? {};
  return Boolean(id || group) || /^(capacity-block|interruptible-)/.test(InstanceLifecycle ?? '');
}

export function marketOf(instance: Instance): Market {
  if (instance.InstanceLifecycle === 'spot') return 'spot';
  // One that outlives its reservation keeps its target, and runs on as an on-demand instance.
  const hasLeft = instance.State?.Name === 'running' && !instance.CapacityReservationId && !instance.InstanceLifecycle;
  return targetsReservation(instance) && !hasLeft ? 'reserved' : 'on-demand';
}
