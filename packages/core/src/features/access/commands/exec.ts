import pLimit from 'p-limit';
import { MusterError, toFault } from '../../../base/errors.ts';
import { formatDuration } from '../../../base/wording.ts';
import type { Handler, Input } from '../../../engine/commands/command.ts';
import { findTargets } from '../../../engine/commands/lookup.ts';
import { limitsOf } from '../../../engine/commands/parse.ts';
import type { Node } from '../../../model/node.ts';
import { select } from '../../../model/target.ts';
import { SshClient } from '../../../ssh/client.ts';
import { locateNodes } from '../locate.ts';
import { execReport, type NodeRun } from '../report.ts';

const mostAtOnce = 256;
const mostBytesOfOne = 1024 * 1024;
const mostBytesOfAll = 32 * 1024 * 1024;

interface Job {
  command: string;
  timeoutMs: number | undefined;
  mostBytes: number;
}

export const exec: Handler = async (session, input) => {
  const width = widthOf(input);
  // Every target is checked before anything runs.
  const groups = await Promise.all(
    findTargets(session, input.args).map(async ({ cluster, targets }) => {
      const located = await locateNodes(session, cluster);
      const meant = new Set(targets.flatMap((target) => select(target, located.pools, located.nodes)));
      return { cluster, ...located, chosen: located.nodes.filter((node) => meant.has(node)) };
    }),
  );
  const count = groups.reduce((sum, { chosen }) => sum + chosen.length, 0);
  if (count === 0)
    throw new MusterError('refused', `There are no nodes in ${input.args.join(', ')}. See \`muster ls\`.`);
  const job: Job = {
    command: (input.rest ?? []).join(' '),
    timeoutMs: limitsOf(input).timeoutMs,
    mostBytes: Math.min(mostBytesOfOne, Math.floor(mostBytesOfAll / count)),
  };

  const clients: SshClient[] = [];
  try {
    const ready = groups.map(({ cluster, means, nodes, chosen }) => {
      const client = new SshClient(means, cluster, nodes);
      clients.push(client);
      return chosen.map((node) => ({ cluster: cluster.name, node, client }));
    });
    const inTurn = pLimit(width ?? Math.min(...clients.map(({ concurrency }) => concurrency)));
    const runs = await inTurn.map(ready.flat(), async ({ cluster, node, client }) => ({
      cluster,
      node,
      ...(await runOn(client, node, job)),
    }));
    return { kind: 'report', report: execReport(runs, job.mostBytes) };
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
};

async function runOn(client: SshClient, node: Node, job: Job): Promise<Omit<NodeRun, 'cluster' | 'node'>> {
  try {
    const { timedOut, ...ended } = await client.run(node, job.command, { ...job, signal: client.closing });
    if (!timedOut) return { ...ended, error: null };
    const message = `It did not end within ${formatDuration(job.timeoutMs ?? 0)}, and may still be running.`;
    return { ...ended, code: null, error: { kind: 'unavailable', message } };
  } catch (error) {
    return { code: null, stdout: '', stderr: '', truncated: false, error: toFault(error) };
  }
}

function widthOf({ values }: Input): number | undefined {
  const text = values.get('parallel');
  if (text === undefined) return undefined;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= mostAtOnce) return Number(text);
  throw new MusterError('usage', `--parallel ${text} is not a count. Write a whole number from 1 to ${mostAtOnce}.`);
}
