import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import * as fc from 'fast-check';
import { parseConfig } from '../../../config/parse.ts';
import { nodeName } from '../../../model/names.ts';
import { expandHostlist } from '../../../schedulers/slurm-survey.ts';
import { cloudInitScript } from '../../../ssh/readiness.ts';
import { nodeListOf } from '../ansible/node-list.ts';
import { fits } from './controller.ts';
import { joinsByScript } from './eligibility.ts';
import { composeScript } from './script.ts';

const slurmLines = (pools: string[], nodes: { pool: string; name: string }[]): string[][] => {
  const template = { pools: pools.map((name) => ({ name, groups: ['slurm_worker'] })), network: {} };
  const list = nodeListOf({ template } as any, nodes.map((node) => ({ ...node, privateIp: '10.0.0.1' })) as any);
  return list.split('\n').flatMap((line) => (line.startsWith('slurm ') ? [line.split(' ').slice(1)] : []));
};

test("Slurm's names hold every worker, and no host twice", () => {
  const pools = ['gpu', 'gpu1', 'a_b', 'a-b'];
  const worker = fc.record({
    pool: fc.constantFrom(...pools),
    number: fc.oneof(fc.integer({ min: 1, max: 3 }), fc.integer({ min: 999, max: 1002 })),
    alias: fc.option(fc.constantFrom('big', 'big_mem', 'gpu007')),
  });
  const named = worker.map(({ pool, number, alias }) => ({ pool, name: alias ?? nodeName(pool, number) }));
  const workers = fc.uniqueArray(named, { selector: ({ name }) => name.replaceAll('_', '-') });
  const property = fc.property(workers, (nodes) => {
    const [names, hosts] = [0, 1].map((side) => slurmLines(pools, nodes).flatMap((line) => expandHostlist(line[side])));
    assert.deepEqual(
      hosts,
      names.map((name) => name.replaceAll('_', '-')),
    );
    assert.equal(new Set(hosts).size, hosts.length);
    for (const { name } of nodes) assert.ok(names.includes(name), name);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

test('workers learn new names only a thousand at a time', () => {
  const namesFor = (...numbers: number[]) =>
    slurmLines(
      ['c'],
      numbers.map((number) => ({ pool: 'c', name: nodeName('c', number) })),
    ).map(([names]) => names);
  assert.deepEqual([namesFor(), namesFor(1, 1000)], [['c[001-1000]'], ['c[001-1000]']]);
  assert.deepEqual(namesFor(1001), ['c[001-1000]', 'c[1001-2000]']);
});

test('a worker runs under declared hardware only if that is its own, but for a little memory', () => {
  const hardware = (memory: number, more = '') => `CPUs=2 CoresPerSocket=2 RealMemory=${memory}${more}`;
  const own = { hardware: hardware(9500), memory: 10_000 };
  for (const declared of [hardware(9500), hardware(9460), hardware(9540)]) assert.ok(fits(declared, own), declared);
  const others = [undefined, hardware(9400), hardware(9600), hardware(9500, ' Gres=gpu:1'), 'CPUs=2 RealMemory=9500'];
  for (const declared of others) assert.ok(!fits(declared, own), declared);
  assert.ok(!fits(hardware(9501), { ...own, memory: 9500 }));
});

test('Ansible sets a worker up whenever only Ansible can read its settings', () => {
  const joins = (keys: object, groups = ['slurm_worker']) => {
    const pools = { compute: { count: 1, size: 'small', groups } };
    const templates = { lab: { cloud: 'a', image: 'debian-13', pools, ...keys } };
    const config = parseConfig(JSON.stringify({ clouds: { a: { provider: 'demo' } }, templates }), '/muster.yaml');
    assert.deepEqual(config.problems, []);
    return joinsByScript(config.templates[0], 'compute');
  };
  const plain = [{}, { secret_vars: { own: 'OWN' } }, { vars: { ansible_python_interpreter: '/bin/python3' } }];
  for (const keys of plain) assert.ok(joins(keys), JSON.stringify(keys));
  for (const keys of [
    { setup: { playbook: 'site.yml' } },
    { setup: { extra_args: '-e time_zone=UTC' } },
    { setup: { elasticluster: true } },
    { setup: { ansible: { become_method: 'doas' } } },
    { secret_vars: { ansible_become_password: 'PASSWORD' } },
    { secret_vars: { slurm_extra_conf: 'CONF' } },
  ])
    assert.ok(!joins(keys), JSON.stringify(keys));
  assert.ok(!joins({}, ['slurm_worker', 'desktop']));
  assert.ok(joins({}, ['slurm_worker', 'mpi', 'gpu', 'containers']));
});

test('a setting stays text', () => {
  const text = fc.string({ unit: fc.constantFrom(...'a \'"\\$`();#*é\n'.split('')) }).map((it) => `${it}.`);
  const property = fc.property(fc.array(text, { minLength: 1 }), (lines) => {
    const input = `${composeScript([{ name: 'none', scripts: [], settings: { given: lines } }])}\nprintf %s "$given"`;
    assert.equal(spawnSync('sh', { input, encoding: 'utf8' }).stdout, `@task 0\n${lines.join('\n')}`);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test("cloud-init's program is asked unless its files show a clean end", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'muster-cloud-init-'));
  t.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'cloud-init'), '#!/bin/sh\necho status: asked', { mode: 0o755 });
  const write = (name: string, stage: object) => writeFileSync(join(folder, name), JSON.stringify({ stage }, null, 1));
  const status = async (seconds: number) => {
    const script = cloudInitScript(seconds).replace('/run/cloud-init', folder);
    return (await promisify(execFile)('sh', ['-c', script], { env: { PATH: `${folder}:${process.env.PATH}` } })).stdout;
  };
  assert.equal(await status(60), 'status: asked\n');
  write('status.json', { errors: [], recoverable_errors: {} });
  assert.equal(await status(0), 'status: asked\n');
  const waiting = status(60);
  setTimeout(() => write('result.json', {}), 100);
  assert.equal(await waiting, 'status: done\n');
  for (const stage of [{ errors: ['x'] }, { errors: [], recoverable_errors: { WARNING: ['x'] } }]) {
    write('status.json', stage);
    assert.equal(await status(0), 'status: asked\n');
  }
});
