import { overlap } from '../../../base/cidr.ts';
import { isTransient, MusterError, toFault } from '../../../base/errors.ts';
import { unlessAborted } from '../../../base/promises.ts';
import { retry } from '../../../base/retry.ts';
import type { Routing } from '../../../cloud/gateways.ts';
import type { TunnelStatus, Tunnels } from '../../../cloud/wireguard/contract.ts';
import { withCurrentCloud } from '../../../engine/clouds.ts';
import { backOff } from '../../../engine/runner/machine-poller.ts';
import { journalled, type Run } from '../../../engine/runner/run.ts';
import { watchOf } from '../../../engine/runner/tasks.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { rangeOf } from '../../../model/link.ts';
import {
  findGatewayNode,
  type GatewayNode,
  requireGatewayNode,
  type TunnelAccess,
  withTunnels,
} from '../gateway-node.ts';
import type { HubEndpoint } from '../guest-config.ts';
import { departures, type Members, membersOf, requireHubOf } from '../members.ts';
import { requireDistinct } from '../ranges.ts';
import { hubRanges, hubWiring, rangesBeyond, type Spoke, spokesOf } from '../spokes.ts';
import { sessionMs } from '../watch/tunnels.ts';

const tunnelTimeoutMs = 120_000;
const mostTries = 5;

/** A hub as it has been left. Without `wired`, its gateway was not dialled. */
export interface HubState {
  spokes: Spoke[];
  routed: string[];
  wired: (HubEndpoint & { machineId: string; handshakes: TunnelStatus['handshakes'] }) | null;
}

export function tunnelAccessOf({ store, clock, signal }: Run): TunnelAccess {
  return { store, clock, signal, limitMs: tunnelTimeoutMs };
}

/** The gateways and routes of a hub and its clients, which only one operation at a time may change. It writes no record. */
export class HubTunnelSync {
  readonly members: Members;
  readonly #run: Run;

  private constructor(run: Run, members: Members) {
    this.#run = run;
    this.members = members;
  }

  /** Waits for its turn, and only then reads who the members are. */
  static async hold<T>(run: Run, work: (sync: HubTunnelSync) => Promise<T>): Promise<T> {
    const { store, signal } = run;
    const { id, name } = await requireHubOf(store, run.cluster);
    let lock = await store.lockShared(id, 2000);
    if (lock === null)
      run.record({ type: 'warning', message: `Waiting for another change of the tunnels of ${name}.` });
    while (lock === null) {
      signal.throwIfAborted();
      lock = await store.lockShared(id, 500);
    }
    try {
      return await work(new HubTunnelSync(run, await membersOf(store, await requireHubOf(store, run.cluster))));
    } finally {
      await lock.release();
    }
  }

  find(member: Cluster): Promise<GatewayNode | null> {
    const { cluster, neighbours, signal } = this.#run;
    const { clouds, configured } = neighbours;
    const current = member.id === cluster.id ? cluster : withCurrentCloud(member, configured);
    return unlessAborted(findGatewayNode(clouds, current), signal);
  }

  /** The hub's gateway, at its lasting address. */
  async findHub(): Promise<GatewayNode & { address: string }> {
    const { hub } = this.members;
    let gatewayHost = requireGatewayNode(await this.find(hub), hub);
    const found = await unlessAborted(
      gatewayHost.gateways.inspect(gatewayHost.cluster, gatewayHost.node.id),
      this.#run.signal,
    );
    const { address } =
      found.address === null ? await this.#route(gatewayHost, this.#routesWithoutStatus(found)) : found;
    if (address === null) throw new MusterError('unavailable', `The gateway of ${hub.name} did not get its address.`);
    // A listing may go on showing the address that the machine started with.
    gatewayHost = { ...gatewayHost, node: { ...gatewayHost.node, publicIp: address } };
    return { ...gatewayHost, address };
  }

  /** Sets the hub's routes alone. */
  async routeHub(): Promise<HubState> {
    const { hub } = this.members;
    const gatewayHost = requireGatewayNode(await this.find(hub), hub);
    const routed = this.#routesWithoutStatus(
      await unlessAborted(gatewayHost.gateways.inspect(gatewayHost.cluster, gatewayHost.node.id), this.#run.signal),
    );
    await this.#route(gatewayHost, routed);
    return { spokes: spokesOf(this.members), routed, wired: null };
  }

  /** `newcomer` is held against the peers that only the gateway knows of. */
  async wireHub(newcomer?: string): Promise<HubState> {
    const { members } = this;
    const gatewayHost = await this.findHub();
    const { spokes, publicKey, handshakes } = await withTunnels(
      gatewayHost,
      tunnelAccessOf(this.#run),
      async (tunnels) => {
        const all = spokesOf(members, (await tunnels.status()).wiring);
        // One that clashes must keep nobody else from joining or leaving, nor take the range of a tunnel that works.
        const clashes = (spoke: Spoke): boolean =>
          !spoke.foreign &&
          all.some(({ foreign, ranges }) => foreign && ranges.some((a) => spoke.ranges.some((b) => overlap(a, b))));
        for (const spoke of all.filter(({ name, foreign }) => name === newcomer && !foreign))
          requireDistinct(members, all, spoke, this.#run.neighbours.sees);
        const wanted = all.filter((spoke) => !clashes(spoke));
        const wiring = hubWiring(members, wanted);
        await tunnels.wire(wiring);
        const after = await tunnels.status();
        const [should, has] = [wiring.peers.map((peer) => peer.publicKey), [...after.handshakes.keys()]];
        if (should.toSorted().join() !== has.toSorted().join())
          throw new MusterError(
            'conflict',
            `The gateway of ${members.hub.name} does not have the peers that it was given.`,
          );
        return { ...after, spokes: wanted };
      },
    );
    const routed = hubRanges(members, spokes);
    await this.#route(gatewayHost, routed);
    await this.#forgetDeparted();
    const endpoint = `${gatewayHost.address}:${members.settings.port}`;
    return { spokes, routed, wired: { publicKey, endpoint, machineId: gatewayHost.node.id, handshakes } };
  }

  async routeClient(gatewayHost: GatewayNode, { routed }: HubState): Promise<void> {
    await this.#route(gatewayHost, rangesBeyond(this.members, routed, [rangeOf(gatewayHost.cluster)]));
  }

  /** Afterwards the client has a session that the hub shares, or none, so that any handshake that it shows counts. */
  async wireClient(gatewayHost: GatewayNode, { routed, wired }: HubState): Promise<void> {
    if (!wired) return;
    const { hub } = this.members;
    const localRange = rangeOf(gatewayHost.cluster);
    const ranges = rangesBeyond(this.members, routed, [localRange]);
    const peer = { publicKey: wired.publicKey, endpoint: wired.endpoint, ranges, label: `hub ${hub.name} ${hub.id}` };
    await withTunnels(gatewayHost, tunnelAccessOf(this.#run), async (tunnels: Tunnels) => {
      const { publicKey, handshakes } = await tunnels.status();
      // A client takes minutes to notice that a hub has restarted, and knows at once that it has no session.
      if (handshakes.has(peer.publicKey) && !isLive(wired.handshakes, publicKey))
        await tunnels.wire({ localRange, peerToPeer: false, peers: [] });
      await tunnels.wire({ localRange, peerToPeer: false, peers: [peer] });
    });
  }

  /** Without a word from the gateway, a route may be that of a peer which the store does not know, and so it stays. */
  #routesWithoutStatus({ ranges }: Routing): string[] {
    const own = hubRanges(this.members, spokesOf(this.members));
    const left = [...this.members.departed.values()].map(({ range }) => range);
    return [...new Set([...own, ...ranges.filter((range) => !left.includes(range))])].toSorted();
  }

  async #route({ cluster, gateways, node, provider }: GatewayNode, ranges: string[]): Promise<Routing> {
    const run = this.#run;
    // Whoever may view this cluster reads its journal, and may not be allowed to see the hub's other clients.
    const name = [run.cluster.id, this.members.hub.id].includes(cluster.id) ? cluster.name : 'a client';
    const watch = name === cluster.name ? watchOf(run) : { signal: run.signal, report: () => undefined };
    const pauseMs = (round: number): number => backOff(provider.traits.pollMs, round + 1);
    const route = async (): Promise<Routing> => {
      let routing: Routing = { forwards: false, ranges: [], address: null };
      await journalled(run, { action: 'route', cluster: name, ranges }, async () => {
        routing = await gateways.route(cluster, node.id, ranges, watch);
        return [];
      });
      return routing;
    };
    // The member's own operation may be changing its network just now.
    const isRetryable = (error: unknown): boolean => isTransient(toFault(error)) || toFault(error).kind === 'conflict';
    return retry({ clock: run.clock, signal: run.signal, pauseMs, attempts: mostTries }, route, isRetryable);
  }

  async #forgetDeparted(): Promise<void> {
    const { store } = this.#run;
    const recorded = new Set((await store.clusters.snapshot()).intact().map(({ id }) => id));
    for (const id of this.members.departed.keys()) if (!recorded.has(id)) await departures(store).delete(id);
  }
}

export function isLive(handshakes: TunnelStatus['handshakes'], publicKey: string): boolean {
  return (handshakes.get(publicKey)?.sinceMs ?? Infinity) <= sessionMs;
}
