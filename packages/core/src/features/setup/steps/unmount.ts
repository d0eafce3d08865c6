import type { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import type { Run } from '../../../engine/runner/run.ts';
import type { Node } from '../../../model/node.ts';
import type { StepOf } from '../../../model/plan.ts';
import { runTasks } from '../join/script.ts';
import { onEach } from './on-each.ts';
import { hostsAmong, ownNodes } from './own-nodes.ts';

export async function unmount(run: Run, { pools, kept }: StepOf<'unmount'>): Promise<ProgressCounter[]> {
  const nodes = await ownNodes(run);
  const hosts = hostsAmong(run.cluster, nodes).filter(({ pool }) => pools.includes(pool));
  return run.connect(nodes, async ({ reach }) => {
    const work = async (node: Node): Promise<void> => {
      const settings = { entries: [], kept_paths: kept.flatMap(({ pool, path }) => (pool === node.pool ? path : [])) };
      const task = { name: 'Unmount the file systems', scripts: ['filesystems/unmount.sh'], settings };
      await (await reach()).withRootShell(node, run.signal, (shell) => runTasks(shell, [task]));
    };
    return (await onEach(run, 'unmount', hosts, work, {})).counters;
  });
}
