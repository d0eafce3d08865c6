import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { contains, roomIn } from '../../../base/cidr.ts';
import { rangeOf } from '../../../cloud/addresses.ts';
import { addSubnets } from './more-subnets.ts';

test('new subnets lie in the network, overlap nothing, hold their pools and move no other', () => {
  const need = fc.record({
    zone: fc.constantFrom('b', 'c', 'd'),
    side: fc.constantFrom('public', 'private'),
    addresses: fc.nat(300),
  });
  const property = fc.property(
    fc.integer({ min: 17, max: 28 }),
    fc.nat(255),
    fc.array(need, { maxLength: 6 }),
    (bits, octet, needs) => {
      const main = { name: 'PublicSubnet1', zone: 'a', side: 'public' as const, cidr: `10.0.${octet}.0/${bits}` };
      const subnets = addSubnets('10.0.0.0/16', [main], needs)!;
      const ranges = subnets.map(({ cidr }) => rangeOf(cidr));
      assert.deepEqual([subnets[0], new Set(subnets.map(({ name }) => name)).size], [main, subnets.length]);
      assert.ok(
        ranges.every((a) => contains(rangeOf('10.0.0.0/16'), a) && ranges.every((b) => a === b || !contains(a, b))),
      );
      const free = new Map(subnets.map(({ zone, side }, index) => [zone + side, roomIn(ranges[index]!)]));
      for (const { zone, side, addresses } of needs) free.set(zone + side, free.get(zone + side)! - addresses);
      assert.ok([...free.values()].every((room) => room >= 0));
    },
  );
  fc.assert(property, { seed: 9 });
});
