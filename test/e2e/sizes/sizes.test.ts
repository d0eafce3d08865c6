import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startOperation } from '../../../packages/core/src/engine/start.ts';
import { textOf } from '../../../packages/core/src/engine/report/report.ts';
import { openLab } from '../../support/instant-lab.ts';
import { labWithRules } from '../slack/members.ts';

const poolOf = (keys: string) => `pools: {compute: {count: 2, ${keys}}}`;
const wish = 'size: {cpus: 16, memory: 64}';
const cheapMemory = 'prices: {sim-mem.4xlarge: 0.3}';

test('sizes lists what matches, cheapest first, and says what comes closest to no match', async (t) => {
  const lab = openLab(t, poolOf('size: small'), '');
  const said = async (line: string) => (await lab.answer(line)).report.lines.map(textOf).join('\n');
  const { sizes } = (await lab.answer('sizes --gpu "nvidia A100" --memory 100')).report.json;
  assert.deepEqual(
    sizes.map(({ type, gpus, hourly }) => [type, gpus.count, hourly.amount]),
    [
      ['sim-a100.24xlarge', 1, 3.84],
      ['sim-a100.192xlarge', 8, 30.72],
    ],
  );
  assert.ok((await said('sizes')).split('\n').every((line: string) => line.length <= 80));
  assert.match(await said('sizes --gpu a10'), /The GPUs are: A100, L4, T4\./);
  assert.match(await said('sizes --gpu t4 --cpus 64'), /most with that GPU is 4 CPUs, 16 GB of memory, 1 GPU/);
  await assert.rejects(lab.answer('sizes --cpus lots'), { kind: 'usage', message: /^--cpus: "lots" is not a count/ });
  await assert.rejects(lab.answer('sizes --cloud sin'), /Did you mean sim\?/);
  lab.configure(poolOf('size: small'), 'quota: 0');
  assert.equal(await said('sizes --gpu t4'), 'Left out for lack of quota: 1 type. --all shows them.');
  assert.match(await said('sizes --gpu t4 --all'), /sim-t4\.3xlarge.* 0 +NVMe/);
});

test('a wish is settled once, and outlasts a change of prices, an update and an adoption', async (t) => {
  const template = poolOf(`${wish}, max: 9, autoscale: true`);
  const lab = openLab(t, template, cheapMemory);
  assert.match(await lab.said('up lab'), /cheapest on demand: sim-mem\.4xlarge \(0\.30 USD\/h\)\./);
  const planned = await lab.plan('up lab');
  lab.configure(template, 'prices: {sim-mem.4xlarge: 9}');
  await startOperation(lab.session, planned);
  assert.deepEqual(lab.record().resolution.pools[0]!.shape, { cpus: 16, memoryMb: 131_072, gpus: 0 });
  assert.doesNotMatch((await lab.answer('up lab')).warnings.join(), /differs/);
  assert.deepEqual(await lab.run('up lab --update'), []);
  assert.match(JSON.stringify((await lab.answer('check')).report.json.checks), /compute on sim-mem\.4xlarge"/);
  await lab.run('forget lab');
  await lab.run('adopt lab');
  assert.deepEqual(await lab.run('up lab --update'), []);
  await lab.run('add lab/compute');
  assert.deepEqual(
    (await lab.nodes()).map(({ type, outdated }) => [type, outdated]),
    Array.from({ length: 3 }, () => ['sim-mem.4xlarge', []]),
  );
});

test('an update chooses again for a new wish, or for types that no longer suit', async (t) => {
  const lab = openLab(t, poolOf(wish), cheapMemory);
  const types = async (keys: string) => {
    lab.configure(poolOf(keys), '');
    return (await lab.plan('up lab --update')).plan.cluster.resolution.pools[0].types;
  };
  await lab.run('up lab');
  assert.deepEqual(await types(`${wish}, spot: true`), ['sim-mem.4xlarge']);
  assert.deepEqual(await types(`${wish}, fabric: true`), ['sim-hpc.16xlarge']);
  assert.deepEqual(
    await types('size: [large, {cpus: 8}]'),
    ['large', 'xlarge'].map((size) => `sim.${size}`),
  );
  await assert.rejects(types('size: {gpu: t4}, fabric: true'), /compute\.size: .*none suits the pool's `fabric`/);
  await assert.rejects(types('size: {gpu: h100}'), /No type on sim has \{gpu: h100\}\. The GPUs are/);
  await assert.rejects(lab.plan('add lab/compute --size "{cpus: 4}"'), /--size takes .* no wish/);
});

test("a member's wish is settled within the sizes that the rules allow", async (t) => {
  const rule = (sizes: string) => `clusters: ["*"], can: [view, up], sizes: [${sizes}]`;
  const lab = labWithRules(t, poolOf(wish), [rule('sim.small')], cheapMemory);
  await assert.rejects(lab.ada('up lab'), /size sim-mem\.4xlarge, and you are allowed only sim\.small/);
  lab.setRules([rule('sim-disk.*')]);
  await lab.ada('up lab');
  assert.deepEqual(lab.record().template.pools[0]!.sizes, ['sim-disk.5xlarge']);
});

test('a member is shown the sizes of no cloud but those of their templates and clusters', async (t) => {
  const lab = labWithRules(t, poolOf('size: small'), ['clusters: [mine], can: [view]']);
  const count = async (line: string) => (await lab.answer(line, await lab.as())).report.json.sizes.length;
  assert.equal(await count('sizes'), 0);
  await assert.rejects(count('sizes --cloud sim'), /There is no cloud named sim/);
  await lab.run('up lab --name mine');
  assert.ok((await count('sizes')) > 0);
  await lab.run('destroy mine');
  lab.setRules(['clusters: [lab], can: [view]']);
  assert.ok((await count('sizes --cloud sim')) > 0);
});
