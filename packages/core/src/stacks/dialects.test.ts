import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { dialect as cloudFormation } from '../providers/aws/stacks/dialect.ts';
import { armDialect } from '../providers/azure/stacks/dialect.ts';
import { fillTemplate } from './fill.ts';

const pieces = [
  '"',
  "'",
  '\\',
  '\n',
  '\r',
  ' ',
  ': ',
  ' #',
  ',',
  '[',
  ']',
  '$',
  '{',
  '}',
  '!Ref ',
  '%v%',
  '//',
  '/*',
  'a',
  '7',
  '.',
  'null',
  '\u2028',
];
const awkward = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((all) => all.join(''));

const cfn = (source) => [cloudFormation, `Resources:\n  it: ${source}\n  z: z\n`, 'Resources'];
const arm = (source) => [
  armDialect,
  `{ "$schema": "s", // %no%\n"resources": [], "variables": { "it": ${source}, "z": "z" } }`,
  'variables',
];

// Each has the template, what it must read as, and the only values that it may refuse.
const unquoted = /["'\n\r\u2028:#,[\]{}!]/;
const cases = [
  [cfn('%v%'), (v) => v, unquoted],
  [cfn('!GetAtt %v%'), (v) => ({ 'Fn::GetAtt': v }), unquoted],
  [cfn('!Join [%v%, [a]]'), (v) => ({ 'Fn::Join': [v, ['a']] }), unquoted],
  [cfn("!Ref '%v%'"), (v) => ({ Ref: v }), /(?!)/],
  [cfn('!Sub |\n    ${A} %v%'), (v) => ({ 'Fn::Sub': `\${A} ${v}\n` }), /\$\{/],
  [arm('"%v%"'), (v) => v, /^\[.*\]$/s],
  [arm('"two\n%v%"'), (v) => `two\n${v}`, /(?!)/],
  [arm(`"[trim('%v%')]"`), (v) => `[trim('${v}')]`, /'/],
  [arm('x%v%'), (v) => `x${v}`, unquoted],
];

test('in CloudFormation and ARM, a value reads as given or is refused for a reason', () => {
  const property = fc.property(
    fc.constantFrom(...cases),
    awkward,
    ([[dialect, text, section], expected, suspect], v) => {
      let body;
      try {
        body = fillTemplate({ file: 't', text }, dialect, { name: 'lab', values: new Map([['v', v]]) }).request.body;
      } catch (error) {
        assert.match(error.message, /^t:\d: The value of v would/);
        return assert.match(v, suspect);
      }
      assert.deepEqual({ ...dialect.parse(body)[section] }, { it: expected(v), z: 'z' });
    },
  );
  fc.assert(property, { seed: 6, numRuns: 1000 });
});
