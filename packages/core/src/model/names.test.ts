import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { largestBatch } from '../features/nodes/steps/request.ts';
import { formatNodes, formatRanges, nodeName, parseRanges } from './names.ts';
import { parseTarget, select } from './target.ts';

const numbers = fc
  .uniqueArray(fc.integer({ min: 1, max: 1200 }), { minLength: 1, maxLength: 300, size: 'max' })
  .map((list) => list.toSorted((a, b) => a - b));

test('nodes as a plan names them are a target for just those nodes', () => {
  const all = Array.from({ length: 1200 }, (_, index) => ({
    pool: 'gpu',
    number: index + 1,
    name: nodeName('gpu', index + 1),
  }));
  const roundTrip = fc.property(numbers, (list) => {
    const target = parseTarget(`lab/${formatNodes(list.map((number) => ({ pool: 'gpu', number })))}`);
    assert.deepEqual(
      select(target, ['gpu'], all).map(({ number }) => number),
      list,
    );
  });
  fc.assert(roundTrip, { seed: 1 });
});

test('batches hold each number once, and each fits in a tag', () => {
  const fits = fc.property(numbers, fc.integer({ min: 1, max: 500 }), (list, size) => {
    const large = list.map((number) => number + 900_000);
    const batches: number[][] = [];
    for (const rest = [...large]; rest.length > 0;) batches.push(rest.splice(0, largestBatch(rest.slice(0, size))));
    assert.deepEqual(
      batches.flatMap((batch) => parseRanges(formatRanges(batch))),
      large,
    );
    assert.ok(batches.every((batch) => batch.length <= size && formatRanges(batch).length <= 250));
  });
  fc.assert(fits, { seed: 1 });
});

test('a malformed or endless range is refused', () => {
  for (const text of ['lab/c[5-1]', 'lab/c[]', 'lab/c[1-]', 'lab/c[1-999999999]', 'lab/c[1', '/c', 'a/b/c']) {
    assert.throws(() => parseTarget(text), { kind: 'usage' }, text);
  }
});
