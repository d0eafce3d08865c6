import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { describe, test } from 'node:test';
import { withImagesPinned } from '../../../packages/core/src/model/cluster.ts';
import type { Settings } from '../../../packages/core/src/model/template.ts';
import { addDatastore } from '../../fakes/opennebula/images.ts';
import { aVolume, joining, stageOpenNebula } from '../../fakes/opennebula/stage.ts';
import { phases, wordOf } from '../../fakes/opennebula/vms.ts';
import { users } from '../../fakes/opennebula/world.ts';
import { aBatch, aPool, aWatch, idsOf } from '../providers/fixtures.ts';

const { one, open, prepared } = await stageOpenNebula();
const [ada] = users;
const templated = aPool('a', { sizes: ['template'], image: 'template', settings: { template: 'worker' } });

async function aNode(settings: Settings = {}) {
  const { provider, cluster, launch } = await prepared(templated, joining('campus'), settings);
  const [id] = idsOf(await launch(1));
  const [editing, volumes] = [await provider.editing!(), await provider.volumes!()];
  async function off() {
    await provider.power(cluster, [id], 'off');
    one.settle();
  }
  const now = async () => (await volumes.list())[0];
  async function attached() {
    await volumes.attach(await volumes.create(cluster, aVolume(), aWatch()), id, null, aWatch());
    return now();
  }
  return { provider, cluster, id, editing, volumes, off, now, attached, vm: one.vms()[0] };
}

describe('a node', () => {
  test('keeps the spelling of its tags, can lose the last, and is renamed in the console', async () => {
    const { cluster, id, editing, vm } = await aNode();
    const tags = async () => (await editing.tagsOf(cluster, [id])).get(id);
    await editing.relabel(cluster, id, { name: 'big', tags: { CostCentre: '7', cpu: 'many' } });
    assert.deepEqual([vm.name, await tags()], ['my_lab-big', { CostCentre: '7', cpu: 'many' }]);
    await assert.rejects(editing.relabel(cluster, id, { tags: { CPU: 'x' } }), /ignores case/);
    await editing.relabel(cluster, id, { tags: { CostCentre: null, cpu: null } });
    assert.deepEqual(await tags(), {});
    await assert.rejects(editing.relabel({ ...cluster, id: randomUUID() }, id, { name: 'x', tags: {} }), /left alone/);
  });

  test("gets its template's share of a host back with its template's size", async () => {
    const { cluster, id, editing, off, vm } = await aNode();
    await assert.rejects(editing.resize(cluster, id, '4x8192', aWatch()), /is RUNNING/);
    await off();
    await editing.resize(cluster, id, '4x8192', aWatch());
    assert.deepEqual(vm.template.CPU, ['4']);
    await editing.resize(cluster, id, await editing.typeFor(cluster, 'a', 'template'), aWatch());
    assert.deepEqual([vm.template.CPU, vm.template.MEMORY], [['0.5'], ['3072']]);
  });

  test("has an address in a joined network's range, that nobody has", async () => {
    const { provider, cluster, editing } = await aNode();
    await editing.checkAddress(cluster, 'a', '172.16.0.2');
    await assert.rejects(editing.checkAddress(cluster, 'a', '172.16.0.1'), /in use, by VM 0/);
    await assert.rejects(editing.checkAddress(cluster, 'a', '172.16.99.1'), /172.16.0.1 to 172.16.15.160/);
    const [outcome] = await provider.launch(cluster, { ...aBatch(cluster, 'a', [2]), own: { ip: '172.16.0.1' } });
    assert.equal(outcome.status === 'rejected' && outcome.fault.kind, 'conflict');
  });

  test('is not rebuilt from a template that has only the name of its own, and is told of rules that missed it', async () => {
    const { cluster, editing } = await aNode();
    const revise = () => editing.revise(cluster, withImagesPinned(cluster.template, cluster));
    const { id: _, ...twin } = one.world.templates.require(0);
    one.world.templates.add(twin);
    assert.deepEqual((await revise()).resolution, cluster.resolution);
    one.world.templates.delete(0);
    await assert.rejects(revise(), /no VM template 0/);
    one.world.driverFailure = 'iptables failed';
    await assert.rejects(editing.update(cluster, aWatch()), /have not reached VM 0/);
  });
});

describe('a volume', () => {
  test("is made in the only image datastore, the cloud's, or the one that is its type", async () => {
    const { cluster, volumes } = await aNode();
    assert.equal((await volumes.create(cluster, aVolume(), aWatch())).type, 'default');
    addDatastore(one.world, 'fast');
    await assert.rejects(volumes.check({ sizeGb: 1 }), /datastores are default, fast/);
    await assert.rejects(volumes.check({ type: 'system' }), /no image datastore system/);
    const named = await (await open({ datastore: 'fast' })).volumes!();
    assert.equal((await named.create(cluster, aVolume(), aWatch())).type, 'fast');
    assert.equal((await named.create(cluster, { ...aVolume(), type: 'default' }, aWatch())).type, 'default');
  });

  test('has a path only by its serial number, and is not confused with a clone or a plain image', async () => {
    const { volumes, attached, now, vm } = await aNode();
    const volume = await attached();
    const disk = vm.template.DISK.at(-1);
    assert.deepEqual([volume.device, volume.paths], ['vdc', [`/dev/disk/by-id/virtio-${disk.SERIAL}`]]);
    assert.match(disk.SERIAL, /^\w{20}$/);
    delete disk.SERIAL;
    assert.deepEqual((await now()).paths, []);
    await volumes.detach(volume, aWatch());
    const clone = String(one.send(ada.id, 'one.image.clone', Number(volume.id), 'mine'));
    assert.equal((await volumes.list()).length, 1);
    for (const id of [clone, '0']) await assert.rejects(volumes.remove({ ...volume, id }, aWatch()), /left alone/);
  });

  test('is not reported made, attached, grown or detached when a driver failed', async () => {
    const { cluster, id, volumes, now } = await aNode();
    const failsOnce = async (work: () => Promise<unknown>, left: unknown) => {
      one.world.driverFailure = `Failure ${randomUUID()}`;
      const cause = new RegExp(one.world.driverFailure);
      await assert.rejects(work(), cause);
      assert.deepEqual(
        (await volumes.list()).map(({ state, sizeGb }) => `${state} ${sizeGb}`),
        left,
      );
      await work();
    };
    const wish = aVolume();
    await failsOnce(() => volumes.create(cluster, wish, aWatch()), []);
    await failsOnce(async () => volumes.attach(await now(), id, null, aWatch()), ['available 10']);
    await failsOnce(async () => volumes.change(await now(), { sizeGb: 20 }, aWatch()), ['attached 10']);
    await failsOnce(async () => volumes.detach(await now(), aWatch()), ['attached 20']);
  });

  test('is made and attached once when the replies are lost', async () => {
    const { attached, vm, volumes } = await aNode();
    for (const method of ['one.image.allocate', 'one.vm.attach']) one.faults.lose(method, { times: 1 });
    assert.equal((await attached()).state, 'attached');
    assert.deepEqual([(await volumes.list()).length, vm.template.DISK.length], [1, 3]);
  });

  test('grows on a VM that is off, but leaves only one that is still on its host', async () => {
    const { volumes, attached, off, now, vm, id } = await aNode({ power_off: 'poweroff' });
    const volume = await attached();
    await off();
    await volumes.detach(volume, aWatch());
    await volumes.attach(await now(), id, 'vdf', aWatch());
    one.send(ada.id, 'one.vm.action', 'undeploy', vm.id);
    await volumes.change(volume, { sizeGb: 11 }, aWatch());
    await assert.rejects(volumes.detach(volume, aWatch()), /UNDEPLOYED[^]*power on/);
    assert.deepEqual([wordOf(vm), (await now()).sizeGb, (await now()).device], ['UNDEPLOYED', 11, 'vdf']);
  });

  test('outlasts a VM that is removed while a disk grows, or after it failed, and then says how to go on', async () => {
    for (const hasFailed of [false, true]) {
      one.reset();
      const { provider, cluster, id, attached, now, vm } = await aNode();
      await attached();
      if (hasFailed) vm.phase = phases.BOOT_FAILURE;
      else one.send(ada.id, 'one.vm.diskresize', vm.id, 2, '20480');
      assert.deepEqual(idsOf(await provider.remove(cluster, [id])), [id]);
      one.settle();
      const { state, reason, sizeGb } = await now();
      assert.deepEqual([state, sizeGb], hasFailed ? ['failed', 10] : ['available', 20]);
      if (hasFailed) assert.match(reason!, /oneimage enable/);
    }
  });
});
