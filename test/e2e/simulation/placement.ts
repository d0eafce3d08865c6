import assert from 'node:assert/strict';
import type { Cloud } from '../../../packages/core/src/model/template.ts';
import type { Act } from './act.ts';
import { nameOf, only } from './deeds.ts';
import type { Dice } from './dice.ts';

const scarce = ['sim-1a', 'sim-1a', 'sim-1b', 'spot', 'sim-1a spot', 'sim-1a sim.large', 'sim-1c on-demand', 'res-1'];

/** What the cloud is short of for a while, if anything. */
export function drawScarcity(dice: Dice): Cloud['settings'] {
  const limits = Array.from({ length: dice.below(4) }, () => [dice.pick(scarce), dice.pick([0, 0, 1, 1, 2, 3])]);
  return { capacities: Object.fromEntries(limits), drop_launches: dice.chance(0.3) };
}

/** The promises of docs/capacity.md. They use nothing of the product's order. */
export function checkPlacement({ cluster, deeds, request }: Act): void {
  for (const { node, pool, zone, market, beside, formerly } of only(deeds, 'machine placed')) {
    const { zones, fabric, spot, spotFallback, reservation, volumes } = cluster.template.pools.find(
      ({ name }) => name === pool,
    )!;
    const isAllowed = { reserved: reservation, spot, 'on-demand': spotFallback || (!spot && !reservation) }[market];
    assert.ok(isAllowed, `${node} is ${market}, which its pool does not take.`);
    // An edit may have come between a rebuild's two halves.
    const isRebuilt = cluster.wanted.some((one) => nameOf(one) === node && one.lastIp !== undefined);
    const takesOverVolumes = volumes && only(deeds, 'disk erased').some((deed) => deed.node === node && deed.failed);
    if ((isRebuilt || takesOverVolumes) && zone === formerly.at(-1)) continue;
    if ((!zones || fabric) && beside.length > 0) assert.ok(beside.includes(zone), `${pool} was split by ${node}.`);
    else if (Array.isArray(zones)) assert.ok(zones.includes(zone), `${node} is outside its pool's zones.`);
  }
  for (const { name } of only(deeds, 'volume out of reach')) assert.fail(`${name} is not in its machine's zone.`);
  if (request.line.startsWith('power off'))
    for (const { node, market } of only(deeds, 'disk erased'))
      assert.equal(market, 'spot', `${node} was deleted to power it off, and is not spot.`);
}
