import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import * as fc from 'fast-check';
import { nameOf, placeOf } from '../../../model/names.ts';
import { numberNodes } from '../plan/claim.ts';
import { findStorageFile, mostStorageBytes, readStoredCluster } from './record.ts';

const folder = mkdtempSync(join(tmpdir(), 'muster-storage-'));
after(() => rmSync(folder, { recursive: true }));

function read(name: string, content: string | Buffer) {
  writeFileSync(join(folder, name), content);
  return readStoredCluster(findStorageFile(name.replace(/\.\w+$/, ''), folder));
}

test("reads Python's tags, anchors, paused nodes and each cloud's ids, and keeps no extra", () => {
  const yaml = `\uFEFFname: !!python/unicode 'lab'
template: 2019
extra: &all {password: hunter2, provider: !!python/object:some.Class {key: hunter2}}
paused_nodes: {c003: {instance_id: asleep}}
nodes:
  !!python/unicode c:
  - {name: c001, instance_id: !!python/tuple [lab, lab-c001], extra: *all, ips: &ips [10.0.0.7, null]}
  - {name: c002, instance_id: !!python/long 0, ips: *ips}
  - {name: c003, instance_id: null}
  - {name: c004}
`;
  const stored = read('lab.yaml', yaml.replaceAll('\n', '\r\n'));
  assert.deepEqual([stored.name, stored.template], ['lab', '2019']);
  assert.deepEqual(
    stored.nodes.map(({ id }) => id),
    ['lab/lab-c001', '0', 'asleep', null],
  );
  assert.deepEqual(stored.nodes[1]?.ips, ['10.0.0.7']);
  assert.doesNotMatch(JSON.stringify(stored), /hunter2/);
});

test('refuses what is damaged, too large or a pickle, and quotes none of it', () => {
  const many = `a: &a [${'{name: x},'.repeat(200)}]\nnodes: {${Array.from({ length: 60 }, (_, n) => `k${n}: *a`).join()}}`;
  const cases: [string, string | Buffer, RegExp][] = [
    ['cut.json', '{"nodes": {},\n"password": "hunter2', /damaged near line 2/],
    ['empty.yaml', '', /not ElastiCluster's record/],
    ['alias.yaml', 'nodes: *hunter2', /no anchor/],
    [
      'odd.yaml',
      'nodes: {c: [{name: c001, instance_id: {a: hunter2}}]}',
      /nodes.c.0.instance_id is missing or malformed/,
    ],
    ['many.yaml', many, /more than 10000 nodes/],
    ['huge.yaml', ' '.repeat(mostStorageBytes + 1), /over 8 MB/],
    ['old.pickle', 'hunter2', /is a Python pickle[^]*python -c .*old.pickle .*old.yaml$/],
    ['binary.yaml', Buffer.from('\x80\x02chunter2\n', 'latin1'), /is a Python pickle[^]*binary-converted.yaml$/],
    ['plain.json', 'ccopy_reg\n_reconstructor\n', /is a Python pickle/],
  ];
  for (const [name, content, expected] of cases)
    assert.throws(
      () => read(name, content),
      ({ message }: Error) => expected.test(message) && !/hunter2/.test(message),
      name,
    );
  assert.throws(() => findStorageFile('absent', folder), /no absent.yaml or absent.json.*--storage/);
});

test('gives every entry a place and a name of its own, and keeps a name that is fit and unique', () => {
  const entry = fc.record({
    kind: fc.constantFrom('c', 'c1', 'gpu'),
    name: fc.constantFrom('c001', 'c002', 'c1001', 'c1002', 'gpu001', 'gpu7', 'tesla', 'gpu', 'no good'),
  });
  const property = fc.property(fc.array(entry), (entries) => {
    const nodes = numberNodes(entries.map((one) => ({ entry: one })) as never).map(({ node }) => node);
    assert.equal(new Set(nodes.map(placeOf)).size, entries.length);
    assert.equal(new Set(nodes.map(nameOf)).size, entries.length);
    for (const [index, { name }] of entries.entries()) {
      if (name === 'gpu' || name === 'no good' || entries.filter((other) => other.name === name).length > 1) continue;
      assert.equal(nodes.map(nameOf)[index], name);
    }
  });
  fc.assert(property, { seed: 10, numRuns: 200 });
});
