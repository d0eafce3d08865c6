import { createHash } from 'node:crypto';
import type { Cluster } from '../../../model/cluster.ts';
import type { Node } from '../../../model/node.ts';
import type { Shape } from '../../../model/policy.ts';
import type { Pool } from '../../../model/template.ts';
import type { Queue, Worker } from '../../../schedulers/contract.ts';

// From a cluster's start, a wave of work comes every four minutes. Half of it lasts one step, and the rest two.
const stepMs = 60_000;
const stepsInWave = 4;
const mostJobs = 12;

const usualShape: Shape = { cpus: 4, memoryMb: 8192, gpus: 0 };
const nothing: Shape = { cpus: 0, memoryMb: 0, gpus: 0 };

/** What a simulated cluster's scheduler would say. Each job fills a node, and the lowest numbers are filled first. */
export function simulatedQueue(cluster: Cluster, nodes: readonly Node[], now: number): Queue {
  const queue: Queue = { members: [], waiting: [] };
  const step = Math.floor((now - cluster.createdAt) / stepMs);
  for (const pool of cluster.template.pools.filter(({ autoscale }) => autoscale)) {
    const listed = cluster.resolution.pools.find(({ name }) => name === pool.name)?.shape;
    const shape = { ...usualShape, ...listed, ...pool.autoscale?.shape };
    const recent = Array.from({ length: stepsInWave }, (_, ago) => jobsAt(cluster, pool, step - ago));
    const [jobs = 0] = recent;
    const running = nodes.filter((node) => node.pool === pool.name && node.state === 'running' && !node.stray);
    const members = running.map(({ name, createdAt }, rank): Worker => {
      if (rank < jobs)
        return { name, node: name, state: 'busy', holders: [`job ${rank + 1}`], shape, free: nothing, idleMs: null };
      const ago = recent.findIndex((count) => rank < count);
      // A node that the last wave had no work for may have been idle for any time.
      const idleMs = ago < 0 ? null : now - Math.max(createdAt ?? 0, cluster.createdAt + (step - ago + 1) * stepMs);
      return { name, node: name, state: 'idle', holders: [], shape, free: shape, idleMs };
    });
    queue.members = queue.members.concat(members);
    const copies = jobs - running.length;
    if (copies > 0)
      queue.waiting.push({ name: `job ${jobs}`, copies, nodes: 1, each: shape, exclusive: true, pools: [pool.name] });
  }
  return queue;
}

function jobsAt(cluster: Cluster, { name, min, max }: Pool, step: number): number {
  if (step < 0) return 0;
  const roll = createHash('sha256')
    .update(`${cluster.name}/${name}/${Math.floor(step / stepsInWave)}`)
    .digest()
    .readUInt8();
  const span = Math.min((max ?? min) - min, mostJobs);
  const peak = min + Math.ceil(span * (0.5 + roll / 512));
  return [peak, Math.ceil(peak / 2)][step % stepsInWave] ?? 0;
}
