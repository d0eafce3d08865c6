import { grouped } from '../../../base/grouping.ts';
import { listed, plural } from '../../../base/wording.ts';
import { marketsOf } from '../../../model/placement.ts';
import type { Pool } from '../../../model/template.ts';
import type { Choice, Refusal } from './order.ts';

/** Azure's zones are bare numbers, which would read as counts. */
export function spellZone(zone: string): string {
  return /^\d+$/.test(zone) ? `zone ${zone}` : zone;
}

/** For a plan: the markets and zones that may be tried, where the pool asks for any. */
export function describeOptions(pool: Pool): string[] {
  const { zones, fabric } = pool;
  const markets = marketsOf(pool).join(' then ');
  const spread = zones === 'any' ? 'any zone' : zones?.map(spellZone).join(' then ');
  const one = zones === 'any' || zones === undefined ? 'one zone' : `one of ${zones.map(spellZone).join(' or ')}`;
  return [
    ...(markets === 'on-demand' ? [] : [markets]),
    ...(fabric ? [`fabric in ${pool.zone === null ? one : spellZone(pool.zone)}`] : spread ? [`in ${spread}`] : []),
  ];
}

/** Such as `40 nodes: 22 spot c7i.large in a, 10 in b, 8 on-demand in c`. A part leaves out what the last one said. */
export function describeObtained(machines: readonly Choice[]): string {
  const groups = [...grouped(machines, ({ market, type, zone }) => `${market} ${type} ${zone}`).values()];
  const parts = groups.map((alike, index) => {
    const [{ market, type, zone }] = alike;
    const last = groups[index - 1]?.[0];
    return [
      alike.length,
      market !== last?.market && market,
      type !== last?.type && type,
      zone && `in ${spellZone(zone)}`,
    ]
      .filter(Boolean)
      .join(' ');
  });
  return `${plural(machines.length, 'node')}: ${listed(parts)}`;
}

/** Empty for a single try, of which the cloud's own answer says all. */
export function describeTries(refused: readonly Refusal[]): string {
  if (refused.length < 2) return '';
  const parts = [...grouped(refused, ({ choice }) => `${choice.market} ${choice.type}`)].map(([kind, tries]) => {
    const zones = tries.flatMap(({ choice, fault }) => (fault.kind === 'quota' ? [] : (choice.zone ?? [])));
    const isOverQuota = tries.some(({ fault }) => fault.kind === 'quota');
    return `${kind}${zones.length > 0 ? ` in ${zones.map(spellZone).join(', ')}` : ''}${isOverQuota ? ' (over quota)' : ''}`;
  });
  return `Tried: ${parts.join('; ')}.`;
}

interface Constraints {
  /** The node must be in the zone of its address or volume, whatever its pool's keys say. */
  isTied: boolean;
  /** Muster chooses zones on this cloud, and the pool could not leave its own. */
  mayUseZones: boolean;
}

/** The edits of a pool that would give it more to try. */
export function whatWouldHelp(pool: Pool, refused: readonly Refusal[], { isTied, mayUseZones }: Constraints): string {
  // A reservation holds only its own sizes, in its own zones.
  const wasFull = refused.some(({ choice, fault }) => fault.kind === 'capacity' && choice.market !== 'reserved');
  const edits = [
    ...(wasFull ? ['one more `size`'] : []),
    ...(wasFull && mayUseZones && !isTied && !pool.fabric && pool.zones !== 'any'
      ? [`\`zones: any\`${pool.zone === null ? '' : ' in place of `zone`'}`]
      : []),
    ...(refused.length > 0 && !marketsOf(pool).includes('on-demand') ? ['`spot: prefer`'] : []),
  ];
  return [
    ...(wasFull && isTied ? ['The node stays in the zone of its address or volume.'] : []),
    ...(wasFull && mayUseZones && pool.fabric ? ['A pool with `fabric` stays in one zone.'] : []),
    ...(edits.length > 0 ? [`With ${edits.join(' or ')}, the pool would have more to try.`] : []),
  ].join(' ');
}
