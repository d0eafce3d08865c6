import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { parse } from 'yaml';
import { MusterError } from '../../base/errors.ts';
import { dialect as cloudFormation } from '../../providers/aws/stacks/dialect.ts';
import { armDialect } from '../../providers/azure/stacks/dialect.ts';
import { fillTemplate, isSecretKey, keysOf } from './fill.ts';

const parameters = (data) =>
  Object.entries(data.Parameters ?? {}).map(([name, it]) => ({
    name,
    secret: !!it.NoEcho,
    required: !('Default' in it),
  }));
const yaml = { name: 'YAML', parse: (text) => parse(text), parameters, isCode: () => false };
const json = { ...yaml, name: 'JSON', parse: (text) => JSON.parse(text), caseless: true };

const fill = (dialect, text, values = {}) =>
  fillTemplate({ file: 't', text }, dialect, { name: 'lab', values: new Map(Object.entries(values)) });
const inYaml = (text, values) => yaml.parse(fill(yaml, `Resources:\n  ${text}\n`, values).request.body).Resources;
const inJson = (text, values) => json.parse(fill(json, `{"resources": {${text}}}`, values).request.body).resources;

const pieces = [
  '"',
  "'",
  '\\',
  '\n',
  '\r',
  ' ',
  '\t',
  ': ',
  ' #',
  '- ',
  ',',
  '[',
  ']',
  '{',
  '}',
  '&a',
  '*a',
  '!Ref ',
  '---',
  '|',
  '%v%',
  '$&',
  '//',
  '/*',
  'a',
  '0',
  '7',
  '.',
  'no',
  'true',
  'null',
  '\u2028',
  '\0',
  'é',
  'Mark0q0q',
  '${',
];
const awkward = fc.oneof(
  fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((all) => all.join('')),
  fc.string(),
);
const seeded = { seed: 6, numRuns: 300 };

test('in quotes or a block, any value stays text', () => {
  fc.assert(
    fc.property(awkward, (v) => {
      const text = `a: "<%v%"\n  b: '%v%'\n  c: |\n    %v%\n    x %v%\n  d: >-\n    x\n    %v%\n  "k%v%": 1`;
      assert.deepEqual(inYaml(text, { v }), { a: `<${v}`, b: v, c: `${v}\nx ${v}\n`, d: `x ${v}`, [`k${v}`]: 1 });
      assert.deepEqual(inJson('"a": "<%v%", "k%v%": 1', { v }), { a: `<${v}`, [`k${v}`]: 1 });
    }),
    seeded,
  );
});

test('unquoted, a value is one scalar that reads as given, or is refused by key and line', () => {
  const cases = [
    (v) => [inYaml('a: %v%\n  z: 1', { v }), v],
    (v) => [inYaml('a: x%v%y\n  z: 1', { v }), `x${v}y`],
    (v) => [inYaml('{ a: %v%, z: 1 }', { v }), v],
    (v) => [inJson('\n"a": %v%, "z": 1', { v }), v],
  ];
  let filled = 0;
  fc.assert(
    fc.property(awkward, fc.constantFrom(...cases), (v, run) => {
      try {
        const [{ a, ...rest }, expected] = run(v);
        assert.deepEqual(
          [a, rest],
          [
            typeof a === 'number' ? Number(expected) : typeof a === 'boolean' ? expected === 'true' : expected,
            { z: 1 },
          ],
        );
        filled += 1;
      } catch (error) {
        if (!(error instanceof MusterError)) throw error;
        assert.match(error.message, /^t:2: The value of v would change the template's structure\. If it is meant/);
      }
    }),
    seeded,
  );
  assert.ok(filled > 100);
});

test('structure is refused, without quoting the value', () => {
  for (const v of [
    'hunter\nEvil: 1',
    'hunter: 1',
    '[hunter]',
    '!Ref hunter',
    '&hunter x',
    '*hunter',
    'hunter # x',
    '- hunter',
  ]) {
    assert.throws(
      () => inYaml('a: %v%', { v }),
      ({ message }) => message.startsWith('t:2: The value of v') && !message.includes('hunter'),
    );
  }
  assert.throws(() => inJson('"a": %v%', { v: '1, "b": 2' }), /structure/);
  assert.throws(() => inYaml('a: 1\n  %v%: 2', { v: 'a' }), /t:3: .* a key that is there already/);
});

test('a whole unquoted value is a number, a boolean or text, and keys are filled too', () => {
  const values = { n: '3', b: 'true', id: '007', t: 'sg-1' };
  const expected = { labTAGID: [3, true, '007', 'sg-1'] };
  assert.deepEqual(inYaml('%deployment_name%TAGID: [%n%, %b%, %id%, %t%]', values), expected);
  assert.deepEqual(inJson('%deployment_name%TAGID: [%n%, %b%, %id%, %t%]', values), expected);
  assert.throws(() => inYaml('a: 1', { deployment_name: 'x' }), /always the stack's name/);
});

test('other uses of % pass untouched', () => {
  const script = [
    'date +%Y%m%d-%H%M%S %Y-%m-%dT%H:%M:%SZ %F_%T',
    'printf "%s%s %s_of_%d %ld%% %-5s%02d"',
    '%20a%20 caf%C3%A9s%20 100%',
    '%post',
    '%end',
    'set PATH=%PATH%;%SystemRoot%;%TEMP%',
    '${f%%.*} ${f%.*}',
  ];
  const text = `%YAML 1.1\n---\n# %unset% %v%\nResources:\n  a: |\n${script.map((line) => `    ${line}\n`).join('')}`;
  const filled = fill(yaml, text, { v: '1' });
  assert.equal(filled.request.body, text);
  assert.deepEqual(filled.unused, ['v']);
  assert.deepEqual(inYaml('a: %X%\n  b: "%Y%m%d-%v%"', { X: '%X%', v: '%X%' }), { a: '%X%', b: '%Y%m%d-%X%' });
});

const asking =
  'Parameters:\n  Db: { Type: String, NoEcho: true }\n  Pin: { Type: String, NoEcho: true, Default: "%pin%" }\n  Size: { Type: Number, Default: 1 }\nResources:\n  a: { AdminPassword: %admin%, KeyName: %keyname%, Name: %deployment_name% }\n';

test('all that is missing is named at once', () => {
  assert.deepEqual(keysOf({ file: 't', text: asking }, yaml).placeholders, ['pin', 'admin', 'keyname']);
  assert.throws(() => fill(yaml, asking, { pin: '1' }), {
    kind: 'usage',
    message: [
      't lacks 3 values:',
      '  t:2: the parameter Db needs --param Db=VALUE, or MUSTER_PARAM_Db in the environment',
      '  t:6: %admin% needs --param admin=VALUE, or MUSTER_PARAM_admin in the environment',
      '  t:6: %keyname% needs --param keyname=VALUE',
      "If one is not a placeholder, keep it as it is with --param 'admin=%admin%'.",
    ].join('\n'),
  });
  assert.throws(() => inYaml('a: "%&cmd: id%"'), /t:2: A template may not run commands/);
});

test('secrets are known by parameter, place and name', () => {
  const { request, secretKeys, unused } = fill(yaml, asking, {
    Db: 'd',
    pin: 'p',
    admin: 'a',
    keyname: 'k',
    Size: '2',
    size: '3',
    api_token: 't',
  });
  assert.deepEqual(secretKeys, ['Db', 'pin', 'admin', 'api_token']);
  assert.deepEqual(
    [request.secrets, request.parameters, unused],
    [['d', 'p', 'a', 't'], { Db: 'd', Size: '2' }, ['size', 'api_token']],
  );
  const secret = ['dbpassword', 'DB_PASS', 'clientSecret', 'sshPrivateKey', 'SecretAccessKey', 'adminPasswordOrKey'];
  const plain = [
    'KeyName',
    'publicsshkey',
    'sshPublicKey',
    'SecretArn',
    'HttpTokens',
    'bypass',
    'disablePasswordAuthentication',
  ];
  assert.deepEqual([...secret, ...plain].filter(isSecretKey), secret);
});

const cfn = (source) => [cloudFormation, `Resources:\n  it: ${source}\n  z: z\n`, 'Resources'];
const arm = (source) => [
  armDialect,
  `{ "$schema": "s", // %no%\n"resources": [], "variables": { "it": ${source}, "z": "z" } }`,
  'variables',
];

// Each has the template, what it must read as, and the only values that it may refuse.
const unquoted = /["'\n\r\u2028:#,[\]{}!&*?-]/;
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
  fc.assert(property, seeded);
});
