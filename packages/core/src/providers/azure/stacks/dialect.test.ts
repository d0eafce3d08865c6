import assert from 'node:assert/strict';
import { test } from 'node:test';
import { fillTemplate } from '../../../features/stacks/fill.ts';
import { armDialect } from './dialect.ts';
import { typedParameters } from './template.ts';

const arm = (rest) =>
  `{ "$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",\n"resources": [], ${rest} }`;
const fill = (text, values = {}) =>
  fillTemplate({ file: 't.json', text }, armDialect, { name: 'lab', values: new Map(Object.entries(values)) });
const variable = (source, values) =>
  armDialect.parse(fill(arm(`"variables": { "v": ${source} }`), values).request.body).variables.v;

test('comments, trailing commas and strings of several lines are read, and a fault keeps its line', () => {
  assert.equal(
    variable('/* "%no% */ "[concat(\'a\',\n\t\'//%b%\')]", // %no% "\n', { b: 'b' }),
    "[concat('a',\n\t'//b')]",
  );
  assert.throws(() => variable('"a\nb"\n"hunter"'), {
    message: 't.json:4: This is not the JSON of an ARM template (comma expected).',
  });
});

test('a value cannot become an expression, or leave a literal', () => {
  const code = [
    ['"%a%"', "[listKeys('x')]"],
    ['"%a%]"', '[deployment()'],
    ['"[x()%a%"', ']'],
    [`"[concat('it''s', '%a%')]"`, "', deployment(), '"],
    ['"[add(1, %a%)]"', 'copyIndex()'],
  ];
  for (const [source, a] of code)
    assert.throws(() => variable(source, { a }), /t\.json:2: The value of a would be read as code/);
  assert.throws(() => variable('"%a%%b%"', { a: '[deployment', b: '()]' }), /as code/);
  assert.equal(variable(`"[concat('%a%', add(1, %b%))]"`, { a: '["]', b: '2' }), `[concat('["]', add(1, 2))]`);
  assert.equal(variable('"%a%"', { a: "[it's] text" }), "[it's] text");
});

test('parameters are matched without regard to case, and converted to their types', () => {
  const text = arm(`"parameters": {
    "Count": { "type": "Int" }, "on": { "Type": "bool" }, "zones": { "type": "array" }, "pin": { "type": "secureString" },
    "size": { "type": "string", "DefaultValue": "" }, "note": { "type": "string", "nullable": true } }`);
  const { request, secretKeys } = fill(text, { count: '3', on: 'True', zones: '["1"]', PIN: '12' });
  assert.deepEqual(secretKeys, ['PIN']);
  const data = armDialect.parse(request.body);
  assert.deepEqual(typedParameters(data, request.parameters), {
    Count: { value: 3 },
    on: { value: true },
    zones: { value: ['1'] },
    pin: { value: '12' },
  });
  assert.throws(() => typedParameters(data, { Count: '1.5' }), /Count takes a whole number/);
  assert.throws(
    () => fill(text, { count: '3', Count: '4', on: '', zones: '', pin: '' }),
    /count and Count are one parameter/,
  );
});

test('other kinds of file are named for what they are', () => {
  assert.throws(() => fill('Resources:\n  A:\n    Type: AWS::EC2::VPC\n'), /looks like a CloudFormation template/);
  assert.throws(() => fill('{"Resources": {"A": {"Type": "AWS::EC2::VPC"}}}'), /looks like a CloudFormation template/);
  assert.throws(() => fill(arm('').replace('deploymentT', 'subscriptionDeploymentT')), /one resource group/);
  assert.throws(() => fill('{}'), /\$schema is missing/);
});
