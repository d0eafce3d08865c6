import { MusterError } from '../../base/errors.ts';
import { formatDuration } from '../../base/wording.ts';
import type { Provider } from '../../cloud/contract.ts';
import type { Gateways } from '../../cloud/gateways.ts';
import type { Tunnels } from '../../cloud/wireguard/contract.ts';
import { type Clouds, gatewaysOf } from '../../engine/clouds.ts';
import { connector, type ConnectionDeps } from '../../engine/connections.ts';
import type { Cluster } from '../../model/cluster.ts';
import { hasMachine, type Node, nodesOf } from '../../model/node.ts';
import { gatewayNode } from './joined.ts';

/** A member's gateway, as its cloud has it now. */
export interface GatewayNode {
  cluster: Cluster;
  provider: Provider;
  gateways: Gateways;
  node: Node & { id: string };
}

/** Null if its gateway has no machine. */
export async function findGatewayNode(clouds: Clouds, cluster: Cluster): Promise<GatewayNode | null> {
  const { machines } = await clouds.inventory(cluster);
  return gatewayNodeAmong(cluster, await clouds.open(cluster.cloud), nodesOf(cluster, machines));
}

export async function gatewayNodeAmong(
  cluster: Cluster,
  provider: Provider,
  nodes: readonly Node[],
): Promise<GatewayNode | null> {
  const node = gatewayNode(nodes);
  if (!node || !hasMachine(node) || node.state === 'deleting' || node.state === 'failed') return null;
  return { cluster, provider, node, gateways: await gatewaysOf(provider, cluster.cloud) };
}

export function requireGatewayNode(gatewayHost: GatewayNode | null, { name }: Cluster): GatewayNode {
  if (gatewayHost) return gatewayHost;
  throw new MusterError('refused', `${name} has no working gateway. \`muster up ${name}\` starts one.`);
}

export function requireRunning({ node, cluster }: GatewayNode): void {
  if (node.state === 'running') return;
  const fix =
    node.state === 'stopped' || node.state === 'stopping'
      ? `Start it with \`muster power on ${cluster.name}/${node.name}\`.`
      : 'Try again once it runs.';
  throw new MusterError('refused', `The gateway of ${cluster.name} is ${node.state}. ${fix}`);
}

export interface TunnelAccess extends Pick<ConnectionDeps, 'store' | 'clock' | 'signal'> {
  /** How long all of it may take. */
  limitMs: number;
  /** For a machine that may be starting: how long to wait for it first, and who hears what its first boot says. */
  booting?: { waitMs: number; warn: (message: string) => void };
}

/** Lends `work` a gateway's WireGuard. */
export async function withTunnels<T>(
  gatewayHost: GatewayNode,
  access: TunnelAccess,
  work: (tunnels: Tunnels) => Promise<T>,
): Promise<T> {
  const { cluster, provider, gateways, node } = gatewayHost;
  requireRunning(gatewayHost);
  if (gateways.simulate) return work(gateways.simulate(cluster, node.id));
  const { store, clock, booting, limitMs } = access;
  const { openTunnels } = await import('./node/tunnels.ts');
  const late = AbortSignal.timeout(limitMs + (booting?.waitMs ?? 0));
  const signal = AbortSignal.any([access.signal, late]);
  const connect = connector({ cluster, provider, store, clock, signal });
  try {
    return await connect([node], async (connections) => {
      const reach = await connections.reach();
      const warning = booting && (await reach.awaitReady(node, { signal, waitMs: booting.waitMs }));
      if (warning) booting?.warn(`${node.name}: ${warning}`);
      return work(openTunnels(reach, node, signal));
    });
  } catch (error) {
    if (!late.aborted || access.signal.aborted) throw error;
    throw new MusterError(
      'unavailable',
      `The gateway of ${cluster.name} did not answer in ${formatDuration(limitMs)}.`,
    );
  }
}
