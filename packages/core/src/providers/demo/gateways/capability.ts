import { createHash } from 'node:crypto';
import { MusterError } from '../../../base/errors.ts';
import type { Gateways, Routing } from '../../../cloud/gateways.ts';
import type { Peer, TunnelStatus } from '../../../cloud/wireguard/contract.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { hubSettings } from '../../../model/link.ts';
import type { Simulation } from '../editing/capability.ts';
import { scatter, stateOf } from '../machines.ts';
import type { DemoCluster, DemoGateway } from '../state.ts';

const rekeyMs = 120_000;

function keyOf(machineId: string): string {
  return createHash('sha256').update(machineId).digest('base64');
}

function stateOn(stored: DemoCluster | null | undefined, machineId: string): DemoGateway {
  const blank = { machineId, forwards: false, ranges: [], address: null, wiring: null, wiredAt: {} };
  return stored?.gateway?.machineId === machineId ? stored.gateway : blank;
}

/** `fail` is the cloud's switch for faults. No laptop ever connects, so only clusters have handshakes. */
export function openGateways({ provider, cloudState, clock }: Simulation, fail: string | undefined): Gateways {
  const read = async ({ id }: Cluster): Promise<DemoCluster | undefined> => (await cloudState.clusters(id))[0]?.[1];
  const alter = async (
    cluster: Cluster,
    machineId: string,
    fieldsOf: (now: DemoGateway) => Partial<DemoGateway>,
  ): Promise<void> => {
    await cloudState.change(cluster.id, (stored) => {
      if (!stored?.machines.some(({ id, goal }) => id === machineId && goal !== 'gone'))
        throw new MusterError('invalid', `${machineId} is not a node of ${cluster.name}.`);
      const before = stateOn(stored, machineId);
      return { ...stored, gateway: { ...before, ...fieldsOf(before) } };
    });
  };
  const inspect = async (cluster: Cluster, machineId: string): Promise<Routing> => {
    await provider.identify();
    const { forwards, ranges, address } = stateOn(await read(cluster), machineId);
    return { forwards, ranges, address };
  };
  const requireAnswer = ({ name }: Cluster): void => {
    if (fail !== 'gateway') return;
    const cause = `The gateway of ${name} does not answer (a simulated fault).`;
    throw new MusterError('unavailable', `${cause} Remove \`fail: gateway\` from the cloud.`);
  };

  /** Since when two running gateways have each had the other's key, and one the other's address. */
  const pairedAt = (near: DemoGateway, peer: Peer, all: readonly DemoCluster[]): number | null => {
    const running = (gateway: DemoGateway): number | undefined =>
      all
        .find((stored) => stored.gateway?.machineId === gateway.machineId)
        ?.machines.find((one) => one.id === gateway.machineId && stateOf(one, clock.now()) === 'running')?.at;
    const far = all.find(({ gateway }) => gateway && keyOf(gateway.machineId) === peer.publicKey)?.gateway;
    const back = far?.wiring?.peers.find(({ publicKey }) => publicKey === keyOf(near.machineId));
    if (!far || !back || fail === 'handshake') return null;
    const leadsTo = ({ endpoint }: Peer, { address, wiring }: DemoGateway): boolean =>
      endpoint === `${address}:${wiring?.listenPort}`;
    if (!leadsTo(peer, far) && !leadsTo(back, near)) return null;
    const times = [running(near), running(far), near.wiredAt[peer.publicKey], far.wiredAt[back.publicKey]];
    return times.includes(undefined) ? null : Math.max(...times.map((time) => time ?? 0));
  };

  return {
    mostRanges: 20,
    inspect,
    async route(cluster, machineId, ranges) {
      await provider.identify();
      const address = hubSettings(cluster) ? `198.51.100.${(scatter(cluster.id) % 254) + 1}` : null;
      await alter(cluster, machineId, () => ({ forwards: true, ranges: ranges.toSorted(), address }));
      return inspect(cluster, machineId);
    },
    simulate: (cluster, machineId) => ({
      async status() {
        requireAnswer(cluster);
        const near = stateOn(await read(cluster), machineId);
        const all = await cloudState.everywhere();
        const handshakes: TunnelStatus['handshakes'] = new Map();
        for (const peer of near.wiring?.peers ?? []) {
          const since = pairedAt(near, peer, all);
          const sinceMs = since === null ? null : Math.max(0, clock.now() - since) % rekeyMs;
          handshakes.set(peer.publicKey, { sinceMs, receivedBytes: 0, sentBytes: 0 });
        }
        return { publicKey: keyOf(machineId), wiring: near.wiring, handshakes };
      },
      async wire(wiring) {
        requireAnswer(cluster);
        await alter(cluster, machineId, ({ wiredAt }) => ({
          wiring,
          wiredAt: Object.fromEntries(
            wiring.peers.map(({ publicKey }) => [publicKey, wiredAt[publicKey] ?? clock.now()]),
          ),
        }));
      },
    }),
  };
}
