import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { local } from '../../../packages/core/src/providers/local/definition.ts';
import { hastyClock } from '../../contract/providers/fixtures.ts';
import { root, Sandbox } from '../../support/sandbox.ts';

test("a local cloud's records of format 1 are read whole", async (t) => {
  const folder = join(new Sandbox(t).folder, 'cloud');
  cpSync(join(root, 'test', 'fixtures', 'local-1'), folder, { recursive: true });
  const cloud = { name: 'laptop', provider: 'local', settings: { folder } };
  const provider = await local.open(cloud, { home: '', clock: hastyClock });
  const [[machine], [network], volumes] = [
    await provider.machines(),
    await provider.networks(),
    await provider.volumes!(),
  ];
  const [[volume], [backup], [image]] = [
    await volumes.list(),
    await volumes.backups(),
    await (await provider.imaging!()).list(),
  ];
  assert.deepEqual(
    [machine.alias, machine.state, machine.type, machine.privateIp, machine.clusterId, network.state],
    ['front', 'stopped', '1cpu-64mb', '10.0.0.4', network.clusterId, 'ready'],
  );
  assert.deepEqual((await provider.readRecoveryMetadata(network.clusterId))!.template.pools[0].tags, { team: 'atlas' });
  assert.deepEqual(
    [volume.name, volume.description, volume.machineId, backup.name, backup.volumeKey],
    ['data', 'raw reads', machine.id, 'nightly', volume.key],
  );
  assert.deepEqual([image.name, image.state, image.baked], ['worker', 'ready', ['slurm_worker']]);
});
