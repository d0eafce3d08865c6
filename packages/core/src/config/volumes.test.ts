import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatProblem } from '../model/config.ts';
import { parseConfig } from './parse.ts';

function read(volumes: string) {
  const lab = `{cloud: sim, image: i, pools: {a: {count: 1, size: small, volumes: ${volumes}}}}`;
  const { templates, problems } = parseConfig(`clouds: {sim: {provider: demo}}\ntemplates: {lab: ${lab}}`, 'm.yaml');
  return { volumes: templates[0]?.pools[0].volumes, problems: problems.map(formatProblem).join('\n') };
}

test('volumes read the same by name and as a list', () => {
  const keys = 'size: 100, mount: /srv//data/, filesystem: xfs, scratch: true';
  const volumes = [{ name: 'data', sizeGb: 100, type: null, mount: '/srv/data', filesystem: 'xfs', scratch: true }];
  for (const text of [`{data: {${keys}}}`, `[{name: data, ${keys}}]`])
    assert.deepEqual(read(text), { volumes, problems: '' });
  assert.deepEqual(read('[]'), { volumes: undefined, problems: '' });
});

test('a mistake in a volume is named, and drops its template', () => {
  const many = Array.from({ length: 17 }, (_, index) => `{name: v${index}, size: 1}`);
  const mounts = ['data', '/', '/etc', '/data/../usr', '"/my data"', '/usr/bin', '/etc/ssh', '/dev/sdb'];
  const cases: [string, RegExp][] = [
    ['{data: {}}', /data\.size|data.*size/],
    ['{data: {size: 0}}', /data\.size/],
    ['{data: {size: 1, filesystem: fat}}', /ext4/],
    ['{data: {size: 1, scrach: true}}', /scratch/],
    ['[{name: "a b", size: 1}]', /name cannot be used/],
    ['[{name: a, size: 1}, {name: a, size: 2}]', /Two volumes have the name a/],
    ['{a: {size: 1, mount: /x}, b: {size: 1, mount: /x/}}', /Two volumes have the mount \/x/],
    [`[${many.join()}]`, /at most 16/],
    ...mounts.map((path): [string, RegExp] => [`{a: {size: 1, mount: ${path}}}`, /a\.mount/]),
  ];
  for (const [text, pattern] of cases) {
    const { volumes, problems } = read(text);
    assert.match(problems, pattern, text);
    assert.equal(volumes, undefined, text);
  }
});
