import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import type { Market } from '../../../model/placement.ts';
import { type Choice, choicesLeft, type Options, type Refusal } from './order.ts';
import { describeObtained } from './wording.ts';

const spell = ({ market, type, zone }: Choice) => `${market} ${type} ${zone}`;
const [allMarkets, allTypes, allZones] = [
  ['reserved', 'spot', 'on-demand'] as Market[],
  ['s', 'm', 'l'],
  ['a', 'b', 'c'],
];
const aChoice = fc.record({
  market: fc.constantFrom(...allMarkets),
  type: fc.constantFrom(...allTypes),
  zone: fc.constantFrom(...allZones),
});
const aTest = fc.array(aChoice, { maxLength: 15 }).map((some) => (one: Choice) => some.map(spell).includes(spell(one)));
const someOptions = fc.record({
  markets: fc.subarray(allMarkets, { minLength: 1 }),
  types: fc.shuffledSubarray(allTypes, { minLength: 1 }),
  zones: fc.shuffledSubarray(allZones, { minLength: 1 }),
  isOffered: aTest.map((lacks) => (one: Choice) => !lacks(one)),
  wasFull: aTest,
});
const seeded = { seed: 24, numRuns: 200 };

test('choices come by market, then size, then zone, and what was full comes last', () => {
  const holds = (options: Options) => {
    const { markets, types, zones, wasFull } = options;
    const rank = (one: Choice) =>
      [Number(wasFull(one)), markets.indexOf(one.market), types.indexOf(one.type), zones.indexOf(one.zone)].join('');
    const ranks = choicesLeft(options, []).map(rank);
    assert.deepEqual(ranks, [...new Set(ranks)].toSorted());
  };
  fc.assert(fc.property(someOptions, holds), seeded);
});

test('each choice that is offered is tried once, whatever was full, but none after its quota', () => {
  const holds = (options: Options, overQuota: (one: Choice) => boolean) => {
    const refused: Refusal[] = [];
    for (let choice: Choice; (choice = choicesLeft(options, refused)[0]);)
      refused.push({
        choice,
        fault: { kind: overQuota({ ...choice, zone: 'a' }) ? 'quota' : 'capacity', message: '' },
      });
    for (const market of allMarkets)
      for (const type of allTypes) {
        const isAsked = options.markets.includes(market) && options.types.includes(type);
        const offered = options.zones.filter((zone) => isAsked && options.isOffered({ market, type, zone }));
        const tried = refused.flatMap(({ choice }) =>
          choice.market === market && choice.type === type ? choice.zone : [],
        );
        if (overQuota({ market, type, zone: 'a' })) assert.equal(tried.length, Math.min(1, offered.length));
        else assert.deepEqual(new Set(tried), new Set(offered));
        assert.equal(new Set(tried).size, tried.length);
      }
  };
  fc.assert(fc.property(someOptions, aTest, holds), seeded);
});

test('a result names a market or a size only where it changes', () => {
  const got = (count: number, market: Market, type: string, zone: string | null) =>
    Array.from({ length: count }, () => ({ market, type, zone }));
  assert.equal(
    describeObtained([...got(22, 'spot', 'l', 'a'), ...got(10, 'spot', 'l', 'b'), ...got(8, 'on-demand', 'l', 'c')]),
    '40 nodes: 22 spot l in a, 10 in b, 8 on-demand in c',
  );
  assert.equal(
    describeObtained([...got(1, 'spot', 'l', null), ...got(2, 'spot', 'm', null)]),
    '3 nodes: 1 spot l, 2 m',
  );
  assert.equal(describeObtained(got(2, 'spot', 'l', '3')), '2 nodes: 2 spot l in zone 3');
});
