import assert from 'node:assert/strict';
import { test } from 'node:test';
import { aPool, aWatch, idsOf, verdicts } from '../providers/fixtures.ts';
import { aVolume, stageOpenNebula } from '../../fakes/opennebula/stage.ts';
import { phases, wordOf } from '../../fakes/opennebula/vms.ts';

const { one, prepared } = await stageOpenNebula();

async function aNode() {
  const { provider, cluster, launch } = await prepared(aPool('a'));
  const [id] = idsOf(await launch(1));
  async function ask(action: 'on' | 'remove'): Promise<any> {
    const [outcome] = await (action === 'on' ? provider.power(cluster, [id], action) : provider.remove(cluster, [id]));
    one.settle();
    return outcome;
  }
  return { provider, cluster, id, ask, vm: one.vms()[0] };
}

test('`power on` retries a boot that failed, or names the command for those who may', async () => {
  const { id, ask, vm } = await aNode();
  Object.assign(vm, { phase: phases.BOOT_FAILURE, user: { ...vm.user, ERROR: ['qemu died'] } });
  const { fault } = await ask('on');
  assert.deepEqual([fault.kind, wordOf(vm)], ['auth', 'BOOT_FAILURE']);
  assert.match(fault.message, new RegExp(`qemu died.*\`onevm recover --retry ${id}\``));

  one.world.ownersMayRetry = true;
  for (const word of ['BOOT_FAILURE', 'BOOT_UNDEPLOY_FAILURE', 'PROLOG_FAILURE']) {
    vm.phase = phases[word];
    assert.deepEqual([verdicts([await ask('on')]), wordOf(vm)], [['accepted'], 'RUNNING'], word);
  }
});

test('`power on` repeats neither a move of the disks nor a deletion', async () => {
  const { ask, vm } = await aNode();
  one.world.ownersMayRetry = true;
  for (const word of ['EPILOG_FAILURE', 'EPILOG_UNDEPLOY_FAILURE', 'PROLOG_UNDEPLOY_FAILURE']) {
    vm.phase = phases[word];
    const { fault } = await ask('on');
    assert.deepEqual([fault.kind, wordOf(vm)], ['invalid', word]);
    assert.match(fault.message, new RegExp(`${word}.*disks could be lost`));
  }
});

test('a failed VM is not removed while it holds the only current copy of a data volume', async () => {
  for (const scratch of [false, true]) {
    one.reset();
    const { provider, cluster, id, ask, vm } = await aNode();
    const volumes = await provider.volumes!();
    await volumes.attach(await volumes.create(cluster, { ...aVolume(), scratch }, aWatch()), id, null, aWatch());
    vm.template.DISK.at(-1).LN_TARGET = 'SYSTEM';
    vm.phase = phases.BOOT_FAILURE;
    if (!scratch) {
      assert.match((await ask('remove')).fault.message, /only current copy of the volume data.*onevm terminate/);
      assert.equal(wordOf(vm), 'BOOT_FAILURE');
      one.world.ownersMayRetry = true;
      await ask('on');
    }
    assert.deepEqual([verdicts([await ask('remove')]), one.vms()], [['accepted'], []]);
    assert.equal((await volumes.list())[0].state, scratch ? 'failed' : 'available');
  }
});

test('a VM with a volume is asked to shut down before it is removed, and has its power cut only if it does not', async () => {
  for (const ignores of [false, true]) {
    one.reset();
    const { provider, cluster, id, ask } = await aNode();
    const volumes = await provider.volumes!();
    await volumes.attach(await volumes.create(cluster, aVolume(), aWatch()), id, null, aWatch());
    one.world.guestsIgnoreShutdown = ignores;
    one.calls.length = 0;
    assert.deepEqual([verdicts([await ask('remove')]), one.vms()], [['accepted'], []]);
    assert.deepEqual(
      one.calls.flatMap(({ action }) => /terminate.*/.exec(action)?.[0] ?? []),
      ignores ? ['terminate', 'terminate-hard'] : ['terminate'],
    );
  }
});
