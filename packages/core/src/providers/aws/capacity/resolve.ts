import type { Image } from '@aws-sdk/client-ec2';
import { defined } from '../../../base/defined.ts';
import type { Findings } from '../../../cloud/findings.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { marketsOf } from '../../../model/placement.ts';
import type { Pool } from '../../../model/template.ts';
import { detailsOf, type PoolDetails } from '../details.ts';
import type { Offerings } from '../offerings.ts';
import type { AwsSession } from '../session.ts';
import { typeOf } from '../sizes.ts';
import { faultOfFabric } from './efa.ts';
import { mayListPlacementGroups } from './placement-groups.ts';
import { resolveReservation } from './resolve-reservation.ts';

export type PoolCapacity = Pick<PoolDetails, 'reserved' | 'noSpot'>;

interface Known {
  offerings: Offerings;
  images: ReadonlyMap<Pool, Image>;
  /** If it exists already. */
  cluster: Cluster | undefined;
}

/** Checks each pool's markets and fabric, and gives what its launches must know of them, by its name. */
export async function resolveCapacity(
  session: AwsSession,
  pools: readonly Pool[],
  { offerings, images, cluster }: Known,
  findings: Findings,
): Promise<Map<string, PoolCapacity>> {
  const settled = new Map<string, PoolCapacity>();
  for (const pool of pools) {
    const types = pool.sizes.map(typeOf);
    for (const fault of types.flatMap((type) => faultOfFabric(pool, offerings.infoOf(type)) ?? []))
      findings.faults.push(`pools.${pool.name}.fabric: ${fault}`);

    const isSame = cluster?.template.pools.some(
      (old) => old.name === pool.name && old.reservation === pool.reservation,
    );
    const before = cluster && isSame ? detailsOf(cluster).pools.find((old) => old.pool === pool.name) : undefined;
    const request = { pool, image: images.get(pool), before: before?.reserved };
    const reserved = await resolveReservation(session, request, findings);

    const lacksSpot = (type: string): boolean =>
      offerings.infoOf(type)?.SupportedUsageClasses?.includes('spot') === false;
    const noSpot = pool.spot && marketsOf(pool).length > 1 ? types.filter(lacksSpot) : [];
    if (noSpot.length > 0) findings.notes.push(`AWS offers no spot ${noSpot.join(' or ')}.`);
    settled.set(pool.name, defined({ reserved, noSpot: noSpot.length > 0 ? noSpot : undefined }));
  }
  const first = pools.find((pool) => pool.fabric);
  if (first && !(await mayListPlacementGroups(session))) {
    findings.faults.push(
      `pools.${first.name}.fabric: These credentials may not list placement groups. Grant them the policy in Muster's docs/iam-policy-capacity.json.`,
    );
  }
  return settled;
}
