import pLimit from 'p-limit';
import { MusterError } from '../base/errors.ts';
import { unlessAborted } from '../base/promises.ts';
import type { Cluster } from '../model/cluster.ts';
import type { Node } from '../model/node.ts';
import { Dialler, type Means } from './client.ts';
import type { Ran, Reach } from './contract.ts';
import { listenFor } from './forward.ts';
import { askCloudInit, untilReady } from './readiness.ts';
import { hostOf } from './settings.ts';

export async function openReach(means: Means, cluster: Cluster, nodes: readonly Node[]): Promise<Reach> {
  const dialler = new Dialler(means, cluster, nodes);
  const { answerMs } = dialler;
  const inTurn = pLimit(dialler.usualWidth);

  async function ask(node: Node, signal: AbortSignal): Promise<Ran> {
    // Those who wait for the gateway or for the cloud hold no turn.
    await dialler.approach(node, signal);
    const ended = await inTurn(() => dialler.run(node, askCloudInit, { signal, timeoutMs: answerMs }));
    if (ended.timedOut) throw new MusterError('unavailable', 'It accepts a connection, but does not answer.');
    return ended;
  }

  return {
    door: dialler.routes.door.node,
    configFile: dialler.configFile,
    hostOf: (node) => hostOf(cluster, node),
    addressOf: (node) => dialler.routes.find(node)?.address,
    async run(node, command, options) {
      const { code, stdout, stderr, truncated } = await dialler.run(node, command, options);
      if (truncated) throw new MusterError('invalid', 'A command printed more than 64 MiB. Make it print less.');
      return { code, stdout, stderr };
    },
    async awaitReady(node, options) {
      // No wait gives a way to a node that has none.
      dialler.routes.to(node);
      const signal = dialler.within(options.signal);
      const warning = await untilReady({ ...options, node, clock: means.clock, signal, ask: () => ask(node, signal) });
      // cloud-init prints the keys as it ends.
      await unlessAborted(dialler.knownHosts.confirm(node), signal);
      return warning;
    },
    async forward(node, port, signal) {
      // A tunnel that fails only hangs up, so the way is tried first.
      await dialler.run(node, 'true', { signal, timeoutMs: answerMs });
      return listenFor(() => dialler.tunnel(node, port), dialler.closing);
    },
    close: () => dialler.close(),
  };
}
