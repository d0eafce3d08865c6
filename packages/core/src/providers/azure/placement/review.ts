import { overlap } from '../../../base/cidr.ts';
import type { TemplateProblem } from '../../../cloud/definition.ts';
import type { Network, Pool, Template } from '../../../model/template.ts';
import { isIdOf, isSame } from '../ids.ts';
import { readPoolSettings } from '../settings.ts';
import { mostInSet, placementGroupsOf } from './groups.ts';

const rdmaRange = '172.16.0.0/16';

/** The faults in where a pool's VMs are to be placed, and what Azure does not let be combined. */
export function* reviewPlacement(pool: Pool, { pools, network }: Template): Iterable<TemplateProblem> {
  yield* reviewZones(pool);
  yield* reviewReservation(pool);
  yield* pool.fabric ? reviewFabric(pool, network) : reviewOwnSet(pool);
  yield* reviewMembers(pool, pools);
}

function* reviewZones(pool: Pool): Iterable<TemplateProblem> {
  const { zone, zones } = pool;
  const [key, named] = Array.isArray(zones) ? ['zones', zones] : ['zone', zone === null ? [] : [zone]];
  for (const name of named.filter((it) => !/^[1-9]$/.test(it)))
    yield { path: [key], message: `${name} is not a zone on Azure. Write its number, such as 1.` };
  if (zones !== undefined && !pool.fabric && readPoolSettings(pool).proximity_placement_group !== undefined)
    yield {
      path: ['zones'],
      message: 'A proximity placement group cannot span zones. Remove `zones` or `proximity_placement_group`.',
    };
}

function* reviewReservation(pool: Pool): Iterable<TemplateProblem> {
  if (pool.reservation === undefined) return;
  const path = ['reservation'];
  if (!isIdOf('Microsoft.Compute/capacityReservationGroups', pool.reservation))
    yield {
      path,
      message: `${pool.reservation} is not the id of a capacity reservation group. Write it like /subscriptions/ID/resourceGroups/GROUP/providers/Microsoft.Compute/capacityReservationGroups/NAME.`,
    };
  const { availability_set, proximity_placement_group } = readPoolSettings(pool);
  for (const [key, value] of Object.entries({ fabric: pool.fabric, availability_set, proximity_placement_group }))
    if (value !== undefined)
      yield {
        path,
        message: `Azure gives no reserved capacity to a VM in an availability set or a proximity placement group. Remove \`reservation\` or \`${key}\`.`,
      };
}

function* reviewFabric({ zone, zones, spot }: Pool, network: Network): Iterable<TemplateProblem> {
  const path = ['fabric'];
  const cause = 'On Azure, InfiniBand needs an availability set';
  if (zone !== null || Array.isArray(zones))
    yield {
      path,
      message: `${cause}, for which Azure chooses the zone. Remove \`${zone === null ? 'zones' : 'zone'}\` or \`fabric\`.`,
    };
  if (spot) yield { path, message: `${cause}, which cannot hold spot VMs. Remove \`spot\` or \`fabric\`.` };
  if (network.kind === 'own' && overlap(network.cidr, rdmaRange))
    yield { path, message: `Azure keeps ${rdmaRange} for InfiniBand. Give network.cidr a range outside it.` };
}

function* reviewOwnSet(pool: Pool): Iterable<TemplateProblem> {
  if (readPoolSettings(pool).availability_set === undefined) return;
  const path = ['availability_set'];
  if (pool.zone !== null || pool.zones !== undefined)
    yield { path, message: 'A VM is in a zone or in an availability set. Remove one of the two keys.' };
  if (pool.spot) yield { path, message: 'A spot VM cannot be in an availability set. Remove one of the two keys.' };
}

function* reviewMembers(pool: Pool, pools: readonly Pool[]): Iterable<TemplateProblem> {
  const { set, proximity = '' } = placementGroupsOf(pool);
  if (set === undefined) return;
  const isNamed = readPoolSettings(pool).availability_set !== undefined;
  const path = [isNamed ? 'availability_set' : 'fabric'];
  const members = pools.filter((other) => isSame(placementGroupsOf(other).set, set));
  const count = members.reduce((sum, member) => sum + member.count, 0);
  if (count > mostInSet) yield { path, message: faultOfFullSet(pool, count) };
  if (members.every((other) => isSame(placementGroupsOf(other).proximity ?? '', proximity))) return;
  const key = members.some(({ fabric }) => fabric !== pool.fabric) ? 'fabric' : 'proximity_placement_group';
  yield { path, message: `The pools in ${set} differ in ${key}. Give them the same, or sets of their own.` };
}

export function faultOfFullSet(pool: Pool, count: number): string {
  const fix = pool.fabric
    ? 'Ask for fewer nodes, since InfiniBand joins those of one set.'
    : 'Use more sets, or zones.';
  return `An availability set holds ${mostInSet} VMs, and ${placementGroupsOf(pool).set} would have ${count}. ${fix}`;
}
