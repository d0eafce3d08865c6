import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { joinWords, splitWords } from './split-words.ts';

test('quotes keep spaces, and one that is left open is dropped', () => {
  const lines = {
    [`--description "Ada's  data" --tag 'a=b c' --tag d="e f"`]: [
      '--description',
      "Ada's  data",
      '--tag',
      'a=b c',
      '--tag',
      'd=e f',
    ],
    [`Ada's Bo's "" C:\\x`]: ["Ada's", "Bo's", '', 'C:\\x'],
    'ls "lab': ['ls', 'lab'],
    'ls "': ['ls'],
  };
  for (const [line, words] of Object.entries(lines)) assert.deepEqual(splitWords(line), words);
});

test('any words come back from their line', () => {
  const word = fc.string({ unit: fc.constantFrom('a', 'é', ' ', '"', "'", '\\', '=') });
  fc.assert(
    fc.property(fc.array(word), (words) => assert.deepEqual(splitWords(joinWords(words)), words)),
    { seed: 9, numRuns: 500 },
  );
});
