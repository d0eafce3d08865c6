import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import * as fc from 'fast-check';
import { loadConfig } from './load.ts';
import { parseConfig } from './parse.ts';

const folder = mkdtempSync(join(tmpdir(), 'muster-test-'));
after(() => rmSync(folder, { recursive: true }));
const example = readFileSync(new URL('../../../../examples/muster.yaml', import.meta.url), 'utf8');

function load(content: string | Buffer) {
  writeFileSync(join(folder, 'muster.yaml'), content);
  return loadConfig(join(folder, 'muster.yaml'));
}

function lineOf(text: string, part: string): number {
  return text.slice(0, text.indexOf(part)).split('\n').length;
}

test('the example reads as written, on AWS and on the demo cloud alike', () => {
  const { problems, templates, slack } = load(example);
  assert.deepEqual(problems, []);
  const { name, count, required, min, max, sizes, image } = templates[0].pools[1];
  assert.deepEqual(
    [name, count, required, min, max, sizes, image],
    ['compute', 4, 2, 0, 2000, ['c5.large'], 'ubuntu-24.04'],
  );
  assert.deepEqual(slack.access[1].can, ['view', 'power']);

  const withAwsKeys = example.replace('size: c5.large', 'size: c5.large\n        instance_profile: nodes');
  assert.deepEqual(load(withAwsKeys.replace('provider: aws', 'provider: demo')).templates, load(withAwsKeys).templates);
});

test('the example for Azure reads without a problem', () => {
  const { problems, templates } = load(readFileSync(new URL('../../../../examples/azure.yaml', import.meta.url)));
  assert.deepEqual([problems, templates[0].pools.map(({ name }) => name)], [[], ['login', 'compute']]);
});

test('the example for cloudscale.ch reads without a problem, and so it does on the demo cloud', () => {
  const text = readFileSync(new URL('../../../../examples/cloudscale.yaml', import.meta.url), 'utf8');
  for (const { problems, templates } of [load(text), load(text.replace('provider: cloudscale', 'provider: demo'))])
    assert.deepEqual([problems, templates[0].pools[0].volumes?.map(({ type }) => type)], [[], ['bulk']]);
});

test('a config as people save it reads like a clean one', () => {
  const utf16 = (text: string) => Buffer.from(text, 'utf16le');
  const variants = {
    bom: `\uFEFF${example}`,
    crlf: example.replaceAll('\n', '\r\n'),
    'utf-16le': utf16(`\uFEFF${example.replaceAll('\n', '\r\n')}`),
    'utf-16be': utf16(`\uFEFF${example}`).swap16(),
    'utf-16 with no mark': utf16(example),
    quoted: example.replace('count: 4', 'count: " 4"').replace('public_ip: true', "public_ip: 'Yes'"),
    'stray spaces': example.replaceAll('\n', ' \t\n'),
    'no-break spaces': example.replaceAll(': ', ':\u00A0').replaceAll('\n  ', '\n\u00A0\u00A0'),
    'latin-1 comment': Buffer.from(`# Zürich\n${example}`, 'latin1'),
  };
  for (const [name, content] of Object.entries(variants)) assert.deepEqual(load(content), load(example), name);
});

test('each mistake is caught, with its line, its key and a fix', () => {
  const mistakes: [string, string, RegExp][] = [
    ['count: 4', 'count: -4', /compute\.count: "-4" is not a count\. Write a whole number/],
    ['count: 4', 'count: 4.5', /"4\.5" is not a count/],
    ['required: 2', 'required: 5', /more than count/],
    ['min: 0', 'min: 3000', /above max/],
    ['public_ip: true', 'public-ip: true', /unknown\. Did you mean public_ip\?/],
    ['cidr: 10.0.0.0/16', 'cidr: 10.0.0.0/33', /not an IPv4 range/],
    ['cidr: 10.0.0.0/16', 'cidr: 10.0.0.1/16', /Write 10\.0\.0\.0\/16/],
    ['cidr: 10.0.0.0/16', 'cidr: 10.0.0.0/8', /\/16/],
    ['subnet: 10.0.0.0/20', 'subnet: 10.1.0.0/20', /outside/],
    ['subnet: 10.0.0.0/20', 'subnet: 10.0.0.0/29', /room for 3 nodes, and the pools ask for 5/],
    ['cloud: ireland', 'cloud: irland', /Did you mean ireland\?/],
    ['provider: aws', 'provider: asw', /Did you mean aws\?/],
    ['  lab:', '  my lab:', /name cannot be used/],
    ['image: ubuntu-24.04', 'image: ubunto-24.04', /^templates.lab.image: .*ubuntu-24.04/],
    ['size: small', 'size: smal', /Did you mean small\?/],
    ['max: 2000', 'count: 2000', /count: This key appears twice/],
    ['    cloud: ireland', '\tcloud: ireland', /Indent with spaces/],
    ['key: ~/.ssh/id_ed25519', 'key: "-----BEGIN hush"', /^(?!.*hush).*not the key itself/],
  ];
  for (const [good, bad, expected] of mistakes) {
    const { templates, problems } = load(example.replace(good, bad));
    assert.deepEqual(templates, [], bad);
    assert.equal(
      problems.find(({ message }) => expected.test(message))?.line,
      lineOf(example, good),
      `${bad}: ${JSON.stringify(problems)}`,
    );
  }
});

test('all mistakes are reported at once, and a faulty access rule grants nothing', () => {
  const text = example
    .replace('count: 1', 'count: x')
    .replace('10.0.0.0/20', '10.9.0.0/20')
    .replace('max:', 'mx:')
    .replace('[view, power]', '[view, powr]');
  const { problems, slack } = load(text);
  assert.deepEqual(
    problems.map(({ line }) => line),
    ['10.9.0.0', 'count: x', 'mx:', 'powr'].map((part) => lineOf(text, part)),
  );
  assert.deepEqual(
    slack.access.map(({ users }) => users),
    [['U0ADMIN']],
  );
});

test('anchors and merges work, but no config is too large or endless', () => {
  const pools = Array.from({ length: 300 }, (_, index) => `p${index}x: {<<: *pool, count: 0}`).join(', ');
  const shared = load(
    `x-pool: &pool {size: small, count: 9}\nclouds: {a: {provider: demo}}\ntemplates: {t: {cloud: a, image: i, pools: {${pools}}}}`,
  );
  assert.deepEqual(
    [shared.problems, shared.templates[0].pools[299].sizes, shared.templates[0].pools[299].count],
    [[], ['small'], 0],
  );

  const levels = (wrap: (aliases: string) => string) =>
    `a0: &a0 {k: v}\n${Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} ${wrap(`[*a${n}, *a${n}, *a${n}]`)}`).join('\n')}`;
  for (const bomb of [levels((list) => list), levels((list) => `{<<: ${list}}`), 'a: &a [*a]'])
    assert.match(load(bomb).problems[0].message, /aliases/);
  assert.match(load(`${example}#${'x'.repeat(5_000_000)}`).problems[0].message, /over 5 MB/);
});

test('no damage to a config throws, or drops a template without a word', () => {
  const edit = fc.tuple(
    fc.nat(example.length),
    fc.nat(12),
    fc.oneof(fc.string(), fc.constantFrom('\n', ': ', '- ', '[', '*a', '<<: ', '__proto__', '? ')),
  );
  const survives = fc.property(fc.array(edit, { maxLength: 3 }), (edits) => {
    const text = edits.reduce(
      (before, [at, length, insert]) => before.slice(0, at) + insert + before.slice(at + length),
      example,
    );
    const { templates, problems } = parseConfig(text, 'muster.yaml');
    assert.ok(templates.length > 0 || problems.length > 0 || !/^templates:/m.test(text));
    for (const { line } of problems) assert.ok(line >= 1 && line <= text.split('\n').length);
  });
  fc.assert(survives, { seed: 1, numRuns: 400 });
});
