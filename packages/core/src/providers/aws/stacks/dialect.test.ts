import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { fillTemplate } from '../../../features/stacks/fill.ts';
import { dialect } from './dialect.ts';

test('spells out short tags, and reads parameters', () => {
  const template = dialect.parse(`Parameters: {A: {NoEcho: true}, B: {Default: ''}}
Resources: {X: !If [!Condition C, !GetAtt Y.Arn, !Base64 {'Fn::Sub': !Ref A}], Z: !!str 010}`);
  assert.deepEqual((template as any).Resources, {
    X: { 'Fn::If': [{ Condition: 'C' }, { 'Fn::GetAtt': 'Y.Arn' }, { 'Fn::Base64': { 'Fn::Sub': { Ref: 'A' } } }] },
    Z: '010',
  });
  assert.deepEqual(dialect.parameters(template), [
    { name: 'A', secret: true, required: true },
    { name: 'B', secret: false, required: false },
  ]);
});

test('refuses what is no template, by its line and without its text', () => {
  for (const text of ['a: b\nc: "hush', 'a: b\nc: !hush d', 'a: b\nc: hush: d']) {
    assert.throws(
      () => dialect.parse(text),
      ({ message }: Error) => message.startsWith('Line 2:') && !message.includes('hush'),
    );
  }
  assert.throws(() => dialect.parse('a: *hush'), /alias/);
  assert.throws(() => dialect.parameters(dialect.parse('{"resources": []}')), /not a CloudFormation template/);
});

const filled = (property: string, value: string) => {
  const source = { file: 't.yaml', text: `Resources:\n  X:\n    P: ${property}\n` };
  const { request } = fillTemplate(source, dialect, { name: 's', values: new Map([['key', value]]) });
  return (dialect.parse(request.body) as any).Resources.X.P;
};

test('a value may not open, complete or close a dynamic reference or a substitution', () => {
  for (const [property, value] of [
    ["'%key%'", '{{resolve:ssm:other}}'],
    ["'{{%key%}}'", 'resolve:ssm:other'],
    ["'{{resolve:ssm:%key%}}'", 'a}}{{resolve:ssm:b'],
    ["!Sub 'a %key%'", '${Other}'],
    ["!Sub ['$%key%', {}]", '{Other}'],
    ["!Sub '${%key%}'", 'A}${B'],
  ]) {
    assert.throws(() => filled(property, value), /read as code/, property);
  }
  assert.equal(filled("'%key%'", '${HOME}'), '${HOME}');
  assert.equal(filled("'{{resolve:ssm:%key%}}'", '/my/key'), '{{resolve:ssm:/my/key}}');
  assert.deepEqual(filled("!Sub '${%key%.Arn} $%key%'", 'Role'), { 'Fn::Sub': '${Role.Arn} $Role' });
});

test('a quoted placeholder takes any text as it is', () => {
  const check = (value: string) => assert.deepEqual(filled("!Base64 'a%key%'", value), { 'Fn::Base64': `a${value}` });
  fc.assert(fc.property(fc.string(), check), { seed: 1, numRuns: 60 });
});
