import type { ProgressCounter } from '../../../engine/runner/progress-counter.ts';
import { type Run, updateRecord } from '../../../engine/runner/run.ts';
import type { Node } from '../../../model/node.ts';
import type { StepOf } from '../../../model/plan.ts';
import { runTasks } from '../join/script.ts';
import { bootTimeoutOf } from './await-nodes.ts';
import { onEach } from './on-each.ts';
import { hostsAmong, ownNodes } from './own-nodes.ts';

export async function unmount(run: Run, { machines, kept }: StepOf<'unmount'>): Promise<ProgressCounter[]> {
  const nodes = await ownNodes(run);
  const hosts = hostsAmong(run.cluster, nodes).filter(({ id }) => machines.includes(id ?? ''));
  const patience = { signal: run.signal, waiting: run.signal, waitMs: bootTimeoutOf(run.cluster) };
  const done = new Set<string | null>();
  const { counters } = await run.connect(nodes, async ({ reach }) => {
    const work = async (node: Node): Promise<void> => {
      const settings = { entries: [], kept_paths: kept.flatMap(({ pool, path }) => (pool === node.pool ? path : [])) };
      const task = { name: 'Unmount the file systems', scripts: ['filesystems/unmount.sh'], settings };
      await (await reach()).whenReady(node, patience, (shell) => runTasks(shell, [task]));
      done.add(node.id);
    };
    return onEach(run, 'unmount', hosts, work, {});
  });
  await updateRecord(run, ({ staleMounts = [], ...record }) => {
    const left = staleMounts.filter((id) => !done.has(id));
    return { ...record, ...(left.length > 0 && { staleMounts: left }) };
  });
  return counters;
}
