import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import type { Cluster } from '../../../packages/core/src/model/cluster.ts';
import { type Gateway, gatewayPool } from '../../../packages/core/src/model/gateway.ts';
import { anImpatientWatch, aPool, aTemplate, aWatch, ownNetwork } from './fixtures.ts';
import { type Account, machinesIn, watchLeftovers } from './machines.ts';

/** What the cloud's own listing shows. The order does not matter. */
export interface Listing {
  /** For each subnet that may hold nodes, the ranges that it sends to this machine. */
  routes: string[][];
  /** Every range that any of the subnets routes, wherever to, but for the default route and the network's own. */
  routed: string[];
  /** The ranges from which an ordinary node lets in all traffic, but for the network's own. */
  admitted: string[];
  forwards: boolean;
  /** The UDP ports that are open to the world, on this machine and on an ordinary node. */
  udpPorts: { gateway: number[]; others: number[] };
}

/** Its `leftovers` include reserved addresses and route tables. */
export interface GatewaysRig extends Account {
  /** The cluster also has a node in the private pool `compute`. */
  listing(cluster: Cluster, machineId: string): Promise<Listing>;
  /** Routes a range to something that is not the gateway, as a user might by hand. It shows in `routed`. */
  addForeignRoute(cluster: Cluster, range: string): Promise<{ remove(): Promise<unknown> }>;
  /** Calls `look` after each change that the cloud takes, until the function that it gives is called. */
  afterEachChange?(look: () => Promise<void>): () => unknown;
}

const port = 51_999;
const hub: Gateway = { role: 'hub', port, clientToClient: false, peerRange: '100.64.0.0/24' };
const [first, second, third, foreign] = ['10.1.0.0/16', '10.20.0.0/16', '100.64.0.0/24', '192.168.77.0/24'];

/** What every provider's `Gateways` promises. `setUp` is called before each test, and may give the same account. */
export function gatewaysSuite(name: string, setUp: () => Promise<GatewaysRig>): void {
  async function aScene(gateway: Gateway) {
    const rig = await setUp();
    const made = await watchLeftovers(rig);
    const machines = machinesIn(rig);
    const pools = [aPool(gatewayPool, { publicIp: true, userData: '#cloud-config\n{}\n' }), aPool('compute')];
    const cluster = await machines.prepare(aTemplate(pools, ownNetwork({ gateway })));
    const [id, node] = [await machines.launch(cluster, gatewayPool), await machines.launch(cluster, 'compute')];
    // Every call goes to a new provider, as after a crash.
    const gateways = async () => (await rig.open()).gateways!();

    /** Routes, and holds the answer, `inspect` and the cloud's own listing to what was asked. */
    async function route(machineId: string, ranges: string[], others: string[] = []): Promise<string | null> {
      const sorted = ranges.toSorted();
      const routing = await (await gateways()).route(cluster, machineId, ranges, aWatch());
      assert.deepEqual([routing.forwards, routing.ranges], [true, sorted]);
      assert.deepEqual(await (await gateways()).inspect(cluster, machineId), routing);
      const { routes, routed, admitted, forwards, udpPorts } = await rig.listing(cluster, machineId);
      assert.ok(routes.length > 0, 'no subnet was listed');
      for (const subnet of routes) assert.deepEqual(subnet.toSorted(), sorted);
      assert.deepEqual([...new Set(routed)].toSorted(), [...ranges, ...others].toSorted());
      assert.deepEqual(
        [admitted.toSorted(), udpPorts],
        [sorted, { gateway: gateway === hub ? [port] : [], others: [] }],
      );
      // Where forwarding is granted range by range, it does not show without one.
      assert.ok(forwards || ranges.length === 0, 'the machine may not forward');
      return routing.address;
    }
    return { rig, made, cluster, id, node, gateways, route, ...machines };
  }

  describe(`gateways on ${name}`, () => {
    test("a client's routes are exactly those asked for, beside a foreign one, and go with its network", async () => {
      const { rig, made, cluster, id, node, gateways, route, destroy } = await aScene({ role: 'client', hub: 'hq' });
      assert.ok((await gateways()).mostRanges >= 3);
      const before = await rig.listing(cluster, id);
      const { ranges, address } = await (await gateways()).inspect(cluster, id);
      assert.deepEqual([ranges, address, await rig.listing(cluster, id)], [[], null, before]);

      assert.equal(await route(id, [second, first]), null);
      const once = await made();
      await route(id, [first, second]);
      assert.deepEqual(await made(), once);

      const byHand = await rig.addForeignRoute(cluster, foreign);
      const gaps: Listing[] = [];
      const stop = rig.afterEachChange?.(async () => {
        const now = await rig.listing(cluster, id);
        if (![...now.routes, now.admitted].every((each) => each.includes(first)) || !now.forwards) gaps.push(now);
      });
      await route(id, [third, first], [foreign]).finally(stop);
      assert.deepEqual(gaps, [], 'a range that stays was interrupted');
      await route(id, [], [foreign]);
      await byHand.remove();

      await (
        await gateways()
      )
        .route(cluster, id, [first, second], anImpatientWatch())
        .catch((error) => assert.match(error.message, /enough/));
      await route(id, [second]);
      await destroy(cluster, id, node);
      assert.deepEqual(await made(), []);
    });

    test('a hub keeps its address when it is stopped or replaced, and gives it up with its network', async () => {
      const { rig, made, cluster, id, node, gateways, route, until, power, remove, launch, destroy } =
        await aScene(hub);
      const address = await route(id, [first, third]);
      assert.ok(address);
      assert.equal((await until(cluster, id, 'running')).publicIp, address);
      await (await rig.open()).prepare(cluster, aWatch());
      assert.deepEqual(await (await gateways()).inspect(cluster, id), {
        forwards: true,
        ranges: [first, third],
        address,
      });

      await power(cluster, id, 'off');
      assert.equal(await route(id, [first, second]), address);
      assert.equal((await power(cluster, id, 'on')).publicIp, address);

      await remove(cluster, id);
      const next = await launch(cluster, gatewayPool);
      assert.equal(await route(next, [first, third]), address);
      assert.equal((await until(cluster, next, 'running')).publicIp, address);

      await destroy(cluster, next, node);
      await destroy(cluster);
      assert.deepEqual(await made(), []);
    });
  });
}
