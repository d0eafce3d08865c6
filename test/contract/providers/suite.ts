import assert from 'node:assert/strict';
import { beforeEach, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { recoveryMetadataOf } from '../../../packages/core/src/model/recovery-metadata.ts';
import { type Clock, dayMs } from '../../../packages/core/src/base/clock.ts';
import type { Cluster } from '../../../packages/core/src/model/cluster.ts';
import type { Machine, MachineState } from '../../../packages/core/src/model/inventory.ts';
import type { Cloud } from '../../../packages/core/src/model/template.ts';
import type { Provider } from '../../../packages/core/src/cloud/contract.ts';
import { meets } from '../../../packages/core/src/cloud/sizing.ts';
import { formatStatus, formatWriter } from '../../../packages/core/src/model/writer.ts';
import {
  aBatch,
  aCluster,
  anImpatientWatch,
  aPool,
  aTemplate,
  aWatch,
  hastyClock,
  idsOf,
  verdicts,
} from './fixtures.ts';

/** An empty cloud with a provider for it. Its images include `ubuntu-24.04`. */
export interface Rig {
  cloud: Cloud;
  /** A provider that remembers nothing, as in a new process. */
  open(clock?: Clock): Promise<Provider>;
  /** All that the cloud holds beyond its defaults, asked of the cloud and not of the provider. */
  leftovers(): Promise<string[]>;
  /** Well formed, but of no machine. */
  unknownId: string;
  // A test that needs one of the rest is skipped without it.
  /** A size and an image that pass `review`, but that the cloud lacks. */
  lacking?: { size: string; image: string };
  /** Puts text on a machine's console. */
  writeConsole?: (id: string, text: string) => unknown;
  /** Only this many more machines can be launched. */
  capCapacity?: (machines: number) => unknown;
  /** Launches take effect, but their replies are lost. */
  loseLaunchReplies?: () => unknown;
  /** The next network fails, for this reason. */
  failNetwork?: (reason: string) => unknown;
  failListings?: () => unknown;
  /** Undoes the four above. */
  heal?: () => unknown;
}

/** Only keeps a broken test from hanging. The real OpenStack is slow on a busy machine. */
const longestWaitMs = 180_000;

/** What every provider promises. `setUp` is called before each test. */
export function providerSuite(name: string, setUp: () => Promise<Rig>): void {
  describe(`the ${name} provider`, () => {
    let rig: Rig;
    beforeEach(async () => {
      rig = await setUp();
    });

    // Every call goes to a new provider, so none can lean on what an earlier one learned.
    const fresh = () => rig.open();
    const planned = async () => aCluster(await fresh(), rig.cloud);
    const prepared = async () => {
      const cluster = await planned();
      await (await fresh()).prepare(cluster, aWatch());
      return cluster;
    };
    const launched = async (cluster: Cluster, numbers: number[], pool = 'compute') =>
      idsOf(await (await fresh()).launch(cluster, aBatch(cluster, pool, numbers)));
    const networkStates = async (cluster: Cluster) =>
      (await (await fresh()).networks(cluster)).map(({ state }) => state);

    /** Waits until exactly these machines exist, each in its state. */
    async function settle(cluster: Cluster, ...groups: [MachineState, string[]][]): Promise<Machine[]> {
      const wanted = Object.fromEntries(groups.flatMap(([state, ids]) => ids.map((id) => [id, state])));
      const provider = await fresh();
      for (const deadline = Date.now() + longestWaitMs; ;) {
        const machines = (await provider.machines(cluster)).filter(({ state }) => state !== 'gone');
        try {
          assert.deepEqual(Object.fromEntries(machines.map(({ id, state }) => [id, state])), wanted);
          return machines.toSorted((a, b) => a.pool.localeCompare(b.pool) || a.number - b.number);
        } catch (error) {
          if (Date.now() > deadline) throw error;
          await setTimeout(50);
        }
      }
    }

    test("tells the cloud's time, whatever this machine's clock says", async () => {
      for (const offset of [0, 400 * dayMs, -400 * dayMs]) {
        const before = Date.now();
        const now = await (await rig.open({ ...hastyClock, now: () => Date.now() + offset })).now();
        assert.ok(now >= before - 2000 && now <= Date.now(), `${now} is not near ${before}`);
      }
    });

    test('keeps writer tags with the network, from its making on, and sets one without the other', async () => {
      const tagsOf = async (cluster: Cluster) => {
        const [own] = await (await fresh()).networks(cluster);
        const listed = (await (await fresh()).networks()).find(({ clusterId }) => clusterId === cluster.id);
        assert.deepEqual(listed?.writerTags, own.writerTags);
        return own.writerTags;
      };
      const writerOf = (label: string) =>
        formatWriter({ label: label.repeat(50), since: 0, store: '0123456789abcdef', adoption: 'k2p9xz' });
      const status = formatStatus({ leaseEndsAt: dayMs, destroying: true });
      const cluster = await planned();
      await assert.rejects((await fresh()).setWriterTags(cluster, { status }, aWatch()), { kind: 'conflict' });
      await (await fresh()).prepare(cluster, aWatch(), { writer: writerOf('a'), status: 'none' });
      assert.deepEqual(await tagsOf(cluster), { writer: writerOf('a'), status: 'none' });

      for (const tags of [{ status }, { writer: writerOf('b') }, { status }])
        await (await fresh()).setWriterTags(cluster, tags, aWatch());
      await (await fresh()).prepare(cluster, aWatch(), { writer: writerOf('a'), status: 'none' });
      const renamed = { ...cluster, createdBy: 'another' };
      await (await (await fresh()).editing!()).update(renamed, aWatch());
      assert.deepEqual(await tagsOf(cluster), { writer: writerOf('b'), status });
      assert.deepEqual(await networkStates(cluster), ['ready']);

      const older = await prepared();
      assert.deepEqual(await tagsOf(older), {});
      await (await fresh()).setWriterTags(older, { writer: writerOf('c'), status }, aWatch());
      assert.deepEqual(await tagsOf(older), { writer: writerOf('c'), status });
      assert.deepEqual(await (await fresh()).readRecoveryMetadata(older.id), recoveryMetadataOf(older));
      for (const one of [cluster, older]) await (await fresh()).tearDown(one, aWatch());
      assert.deepEqual(await rig.leftovers(), []);
    });

    test('resolves every size and image, and makes nothing', async () => {
      const provider = await fresh();
      const { resolution } = await provider.resolve(
        aTemplate([aPool('login'), aPool('compute', { sizes: ['large', 'small'], autoscale: { idleMs: 1 } })]),
      );
      const [login, compute] = resolution.pools;
      const { cpus, memoryMb, gpus } = compute.shape!;
      assert.ok(cpus >= 1 && cpus < 4 && memoryMb >= 2048 && memoryMb <= 8192 && gpus === 0, 'that of the smaller');
      assert.deepEqual([login.name, compute.name], ['login', 'compute']);
      assert.equal(new Set(compute.types).size, 2);
      assert.equal(compute.types[1], login.types[0]);
      assert.ok(login.image);
      assert.ok(await provider.identify());
      assert.deepEqual([await provider.machines(), await provider.networks(), await rig.leftovers()], [[], [], []]);
    });

    test('lists types that a pool can name, each with the shape that it then has', async () => {
      const provider = await fresh();
      const [wish, pool] = [{ cpus: 2, memoryGb: 3 }, aPool('compute', { autoscale: { idleMs: 1 } })];
      const { offers } = await (await provider.sizing!()).list({ wish, target: { template: aTemplate([pool]), pool } });
      assert.equal(new Set(offers.map(({ type }) => type)).size, offers.length);
      const [{ type, cpus, memoryMb }] = offers
        .filter((offer) => meets(offer, wish) && !offer.gpus && !offer.caveat)
        .toSorted((a, b) => a.memoryMb - b.memoryMb);
      const { resolution } = await provider.resolve(aTemplate([{ ...pool, sizes: [type] }]));
      assert.deepEqual([resolution.pools[0].types, resolution.pools[0].shape], [[type], { cpus, memoryMb, gpus: 0 }]);
    });

    test('reports all that a template lacks in one error', async (t) => {
      if (!rig.lacking) return t.skip();
      const { size, image } = rig.lacking;
      await assert.rejects(
        (await fresh()).resolve(aTemplate([aPool('a', { sizes: [size] }), aPool('b', { image })])),
        (error: any) => {
          assert.equal(error.kind, 'invalid');
          assert.ok(error.message.includes(size) && error.message.includes(image), error.message);
          return true;
        },
      );
    });

    test('takes a cluster through its whole life, and leaves nothing', async () => {
      const cluster = await planned();
      const making = aWatch();
      await (await fresh()).prepare(cluster, making);
      assert.deepEqual([making.events[0].phase, making.events.at(-1)?.phase], ['working', 'done']);
      assert.deepEqual(
        making.events,
        making.events.toSorted((a, b) => a.at - b.at),
      );
      assert.deepEqual(await networkStates(cluster), ['ready']);

      const compute = await launched(cluster, [1, 2, 7]);
      const ids = [...compute, ...(await launched(cluster, [1], 'login'))];
      const machines = await settle(cluster, ['running', ids]);
      assert.deepEqual(
        machines.map(({ id, pool, number, publicIp }) => [id, pool, number, publicIp !== null]),
        [
          [ids[0], 'compute', 1, false],
          [ids[1], 'compute', 2, false],
          [ids[2], 'compute', 7, false],
          [ids[3], 'login', 1, true],
        ],
      );
      assert.equal(new Set(machines.map(({ privateIp }) => privateIp)).size, 4);
      assert.ok(
        machines.every(
          ({ clusterId, type }) => clusterId === cluster.id && type === cluster.resolution.pools[0].types[0],
        ),
      );

      assert.deepEqual(new Set(machines.map(({ image }) => image)), new Set([cluster.resolution.pools[0].image]));

      const provider = await fresh();
      for (const machine of machines.filter(({ labelled }) => !labelled)) await provider.label?.(cluster, machine);
      assert.deepEqual(idsOf(await (await fresh()).power(cluster, compute, 'off')), compute);
      await settle(cluster, ['stopped', compute], ['running', [ids[3]]]);
      assert.deepEqual(idsOf(await (await fresh()).power(cluster, compute, 'on')), compute);
      await settle(cluster, ['running', ids]);
      assert.deepEqual(idsOf(await (await fresh()).power(cluster, ids, 'reboot')), ids);
      const later = await settle(cluster, ['running', ids]);
      assert.deepEqual(
        later.map(({ number, createdAt, labelled }) => [number, createdAt, labelled]),
        machines.map(({ number, createdAt }) => [number, createdAt, true]),
      );

      assert.deepEqual(idsOf(await (await fresh()).remove(cluster, ids)), ids);
      await settle(cluster);
      await (await fresh()).tearDown(cluster, aWatch());
      assert.deepEqual([await networkStates(cluster), await rig.leftovers()], [[], []]);
    });

    test("lists a cluster's name, and recalls its blueprint for as long as it has a network", async () => {
      const pools = [aPool('compute', { userData: '#!/bin/sh\necho "grüß dich"', vars: { password: 'hunter2' } })];
      const [cluster, namesake] = [await aCluster(await fresh(), rig.cloud, aTemplate(pools)), await prepared()];
      assert.equal(await (await fresh()).readRecoveryMetadata(cluster.id), null);
      await (await fresh()).prepare(cluster, aWatch());
      const recalled = await (await fresh()).readRecoveryMetadata(cluster.id);
      assert.deepEqual(recalled, recoveryMetadataOf(cluster));
      assert.doesNotMatch(JSON.stringify(recalled), /hunter2/);

      const [machine] = await settle(namesake, ['running', await launched(namesake, [1])]);
      assert.equal(machine.clusterName, namesake.name);
      await (await fresh()).tearDown(cluster, aWatch());
      assert.equal(await (await fresh()).readRecoveryMetadata(cluster.id), null);
      assert.deepEqual(await (await fresh()).readRecoveryMetadata(namesake.id), recoveryMetadataOf(namesake));
    });

    test('prepares and tears down any number of times', async () => {
      const cluster = await planned();
      await (await fresh()).tearDown(cluster, aWatch());
      await (await fresh()).prepare(cluster, aWatch());
      const made = await rig.leftovers();
      await (await fresh()).prepare(cluster, aWatch());
      assert.deepEqual(await rig.leftovers(), made);
      await (await fresh()).tearDown(cluster, aWatch());
      await (await fresh()).tearDown(cluster, aWatch());
      assert.deepEqual(await rig.leftovers(), []);
    });

    test('stops waiting when told to, and later picks up the same network', async () => {
      const cluster = await planned();
      const reason = new Error('enough');
      await assert.rejects((await fresh()).prepare(cluster, anImpatientWatch(reason)), (error) => error === reason);
      const [{ id }] = await (await fresh()).networks(cluster);
      await (await fresh()).prepare(cluster, aWatch());
      assert.deepEqual(await (await fresh()).networks(), [
        { id, clusterId: cluster.id, clusterName: cluster.name, state: 'ready', reason: null, writerTags: {} },
      ]);
    });

    test('tears down a network that is still being made', async () => {
      const cluster = await planned();
      await assert.rejects((await fresh()).prepare(cluster, anImpatientWatch()));
      await (await fresh()).tearDown(cluster, aWatch());
      assert.deepEqual(await rig.leftovers(), []);
    });

    test('reports a failed network by its cause, and can replace it or tear it down', async (t) => {
      if (!rig.failNetwork) return t.skip();
      const [retried, abandoned] = [await planned(), await planned()];
      for (const cluster of [retried, abandoned]) {
        await rig.failNetwork('The gateway fell over');
        await assert.rejects((await fresh()).prepare(cluster, aWatch()), /The gateway fell over/);
        const [network] = await (await fresh()).networks(cluster);
        assert.equal(network.state, 'failed');
        assert.match(network.reason ?? '', /The gateway fell over/);
      }
      await rig.heal?.();
      await (await fresh()).prepare(retried, aWatch());
      assert.deepEqual(await networkStates(retried), ['ready']);
      for (const cluster of [retried, abandoned]) await (await fresh()).tearDown(cluster, aWatch());
      assert.deepEqual(await rig.leftovers(), []);
    });

    test('launches nothing without a network', async () => {
      const cluster = await planned();
      const outcomes = await (await fresh()).launch(cluster, aBatch(cluster, 'compute', [1, 2]));
      assert.deepEqual(
        outcomes.map(({ status }) => status),
        ['rejected', 'rejected'],
      );
      assert.deepEqual(await rig.leftovers(), []);
    });

    test('keeps a network that still has a machine', async () => {
      const cluster = await prepared();
      const ids = await launched(cluster, [1]);
      await settle(cluster, ['running', ids]);
      await assert.rejects((await fresh()).tearDown(cluster, aWatch()), { kind: 'conflict' });
      await settle(cluster, ['running', ids]);
      assert.equal((await networkStates(cluster)).length, 1);
    });

    test('launches nothing more for a repeated token', async (t) => {
      if (!(await fresh()).traits.idempotentLaunch) return t.skip();
      const cluster = await prepared();
      const batch = aBatch(cluster, 'compute', [1, 2]);
      const ids = idsOf(await (await fresh()).launch(cluster, batch));
      assert.deepEqual(idsOf(await (await fresh()).launch(cluster, batch)), ids);
      await settle(cluster, ['running', ids]);
    });

    test('keeps what it gets of a batch, and rejects the rest', async (t) => {
      if (!rig.capCapacity) return t.skip();
      const cluster = await prepared();
      await rig.capCapacity(2);
      const outcomes = await (await fresh()).launch(cluster, aBatch(cluster, 'compute', [3, 5, 6, 9]));
      assert.deepEqual(verdicts(outcomes), ['accepted', 'accepted', 'rejected capacity', 'rejected capacity']);
      assert.deepEqual(verdicts(await (await fresh()).launch(cluster, aBatch(cluster, 'compute', [6]))), [
        'rejected capacity',
      ]);
      const machines = await settle(cluster, ['running', idsOf(outcomes.slice(0, 2))]);
      assert.deepEqual(
        machines.map(({ number }) => number),
        [3, 5],
      );
    });

    test('calls a launch unknown when its reply is lost, and lists what it made', async (t) => {
      if (!rig.loseLaunchReplies) return t.skip();
      const cluster = await prepared();
      await rig.loseLaunchReplies();
      const provider = await fresh();
      const outcomes = await provider.launch(cluster, aBatch(cluster, 'compute', [4, 5]));
      assert.deepEqual(
        outcomes.map(({ status }) => status),
        ['unknown', 'unknown'],
      );
      let machines: Machine[] = [];
      for (const deadline = Date.now() + longestWaitMs; machines.length < 2 && Date.now() < deadline;)
        machines = await setTimeout(20).then(() => provider.machines(cluster));
      assert.deepEqual(
        machines.map(({ number }) => number).toSorted((a, b) => a - b),
        [4, 5],
      );
    });

    test('lets no bad id spoil a batch', async () => {
      const cluster = await prepared();
      const [first, dead, last] = await launched(cluster, [1, 2, 3]);
      idsOf(await (await fresh()).remove(cluster, [dead]));
      await settle(cluster, ['running', [first, last]]);
      const ids = [first, rig.unknownId, dead, last];
      const outcomes = await (await fresh()).power(cluster, ids, 'off');
      assert.deepEqual(
        outcomes.map(({ status }) => status),
        ['accepted', 'rejected', 'rejected', 'accepted'],
      );
      await settle(cluster, ['stopped', [first, last]]);
      assert.deepEqual(idsOf(await (await fresh()).remove(cluster, ids)), ids);
      await settle(cluster);
    });

    test('never touches another cluster of the same name', async () => {
      const [mine, theirs] = await Promise.all([prepared(), prepared()]);
      const [myIds, theirIds] = [await launched(mine, [1]), await launched(theirs, [1])];
      await settle(mine, ['running', myIds]);
      await settle(theirs, ['running', theirIds]);
      const provider = await fresh();
      assert.deepEqual(
        new Set((await provider.machines()).map(({ clusterId }) => clusterId)),
        new Set([mine.id, theirs.id]),
      );

      if (provider.consoleOutput) {
        for (const id of [theirIds[0], rig.unknownId])
          await assert.rejects(provider.consoleOutput(mine, id), /does not belong to/);
      }
      assert.equal((await provider.power(mine, theirIds, 'off'))[0].status, 'rejected');
      await provider.remove(mine, [...theirIds, ...myIds]);
      await settle(mine);
      await provider.tearDown(mine, aWatch());
      assert.deepEqual(await networkStates(theirs), ['ready']);
      await settle(theirs, ['running', [...theirIds, ...(await launched(theirs, [2]))]]);
    });

    test("reads a machine's console", async (t) => {
      const provider = await fresh();
      if (!provider.consoleOutput) return t.skip();
      const cluster = await prepared();
      const [id] = await launched(cluster, [1]);
      await settle(cluster, ['running', [id]]);
      assert.equal(typeof (await provider.consoleOutput(cluster, id)), 'string');
      if (!rig.writeConsole) return;
      const text = '[  \u001b[32mOK\u001b[0m  ] Grüße\r\nlogin: ';
      await rig.writeConsole(id, text);
      assert.equal(await provider.consoleOutput(cluster, id), text);
    });

    test('throws when a listing fails, and does not answer with an empty one', async (t) => {
      if (!rig.failListings) return t.skip();
      const cluster = await planned();
      await rig.failListings();
      await assert.rejects((await fresh()).machines(cluster), { kind: 'unavailable' });
      await assert.rejects((await fresh()).networks(cluster), { kind: 'unavailable' });
    });
  });
}
