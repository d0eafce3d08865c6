import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startAws } from '../fakes/aws/server.ts';
import { Sandbox } from '../support/sandbox.ts';

test('the gpu starter works as written on the demo cloud, and is refused where there is no fabric', async (t) => {
  const user = new Sandbox(t);
  assert.match((await user.run('init gpu --provider local', 2)).stderr, /needs GPUs and a fabric/);
  assert.match((await user.run('init gpu')).stdout, /muster up lab[^]*muster tick\s+--watch/);
  const { stdout } = await user.run('up lab gpu=1 parallel=2 --plan');
  for (const line of [
    /gpu001 .*spot then on-demand, in any zone/,
    /parallel\[001-002\] .*fabric/,
    /create data .*\/data/,
  ])
    assert.match(stdout, line);
});

test('on AWS it starts GPU and fabric nodes, and `destroy` leaves only the data', async (t) => {
  const aws = await startAws();
  t.after(() => aws.stop());
  const user = new Sandbox(t, undefined, aws.env);
  await user.run('init gpu --provider aws');
  const starter = readFileSync(join(user.folder, 'muster.yaml'), 'utf8');
  user.configure(starter.replace('region: eu-west-1', `region: eu-west-1\n    endpoint: ${aws.url}`));
  await user.run('up lab gpu=1 parallel=2 --yes --no-setup');
  const { nodes } = (await user.json('ls lab')).clusters[0];
  const gpu = nodes.find(({ name }) => name === 'gpu001');
  assert.deepEqual([gpu.state, gpu.market], ['running', 'spot']);
  assert.match(gpu.type, /^g\d/);

  await user.run('destroy lab --yes');
  const { volumes } = await user.json('volume ls');
  assert.deepEqual(volumes.map(({ name }) => name).toSorted(), ['data', 'login001-slurm', 'storage001-home']);
});
