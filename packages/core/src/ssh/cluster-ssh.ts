import pLimit from 'p-limit';
import { MusterError } from '../base/errors.ts';
import { unlessAborted } from '../base/promises.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Node } from '../model/node.ts';
import { SshClient, type SshDeps } from './client.ts';
import type { ClusterSsh, RemoteResult } from './contract.ts';
import { listenFor } from './forward.ts';
import { askCloudInit, untilReady } from './readiness.ts';
import { ownAddressOf } from './routes.ts';
import { hostOf } from './settings.ts';

export async function openClusterSsh(means: SshDeps, cluster: Cluster, nodes: readonly Node[]): Promise<ClusterSsh> {
  const client = new SshClient(means, cluster, nodes);
  const { answerMs } = client;
  const inTurn = pLimit(client.concurrency);

  async function ask(node: Node, signal: AbortSignal): Promise<RemoteResult> {
    // A call that waits for the jump host or the cloud takes no concurrency slot.
    await client.prepareRoute(node, signal);
    const ended = await inTurn(() => client.run(node, askCloudInit, { signal, timeoutMs: answerMs }));
    if (ended.timedOut) throw new MusterError('unavailable', 'It accepts a connection, but does not answer.');
    return ended;
  }

  return {
    loginNode: client.routes.loginNode.node,
    configFile: client.configFile,
    hostOf: (node) => hostOf(cluster, node),
    addressOf(node) {
      const route = client.routes.find(node);
      return route ? ownAddressOf(route) : undefined;
    },
    async run(node, command, options) {
      const { code, stdout, stderr, truncated } = await client.run(node, command, options);
      if (truncated) throw new MusterError('invalid', 'A command printed more than 64 MiB. Make it print less.');
      return { code, stdout, stderr };
    },
    async awaitReady(node, options) {
      // Fails at once for a node that has no route, since waiting would not help.
      client.routes.to(node);
      const signal = client.within(options.signal);
      const warning = await untilReady({ ...options, node, clock: means.clock, signal, ask: () => ask(node, signal) });
      // cloud-init prints the keys as it ends.
      await unlessAborted(client.knownHosts.confirm(node), signal);
      return warning;
    },
    async forward(node, port, signal) {
      // A tunnel that fails gives no reason, so the connection is tested first.
      await client.run(node, 'true', { signal, timeoutMs: answerMs });
      return listenFor(() => client.tunnel(node, port), client.closing);
    },
    close: () => client.close(),
  };
}
