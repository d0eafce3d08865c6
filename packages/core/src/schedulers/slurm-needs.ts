import type { Shape } from '../model/policy.ts';
import type { Work } from './contract.ts';
import { type SlurmJob, megabytesOf, type SlurmNode } from './slurm-load.ts';

// What a job asks of nodes, and what a node has.

interface Resource {
  name: string;
  type: string | undefined;
  count: number;
}

/** By version and place, two GPUs are `gpu:2`, `gres:gpu:a100:2`, `gres/gpu=2` or `gpu:a100:2(IDX:0,1)`. */
function resourcesOf(text: string): Resource[] {
  return text
    .replaceAll(/\([^)]*\)/g, '')
    .split(',')
    .flatMap((item) => {
      const [name, ...rest] = item.replace(/^gres[:/]/, '').split(/[:=]/);
      const count = /^\d+[KMGT]?$/i.test(rest.at(-1) ?? '') ? Number.parseInt(rest.pop() ?? '', 10) : 1;
      return name && name !== 'cpu' ? [{ name, type: rest[0], count }] : [];
    });
}

export function gpusIn(text: string): number {
  return resourcesOf(text).reduce((sum, { name, count }) => sum + (name === 'gpu' ? count : 0), 0);
}

export function shapeOf(node: SlurmNode): Shape {
  return { cpus: node.CPUEfctv ?? node.CPUTot, memoryMb: node.RealMemory - node.MemSpecLimit, gpus: gpusIn(node.Gres) };
}

/** Whether a node has the features, and the kinds of resource, that a job names. */
export function suits(job: SlurmJob, node: Pick<SlurmNode, 'AvailableFeatures' | 'Gres'>): boolean {
  const own = resourcesOf(node.Gres);
  const asked = [job['tres-per-node'], job['tres-per-socket'], job['tres-per-task'], job['tres-per-job']];
  return (
    meets(job.Feature, node.AvailableFeatures) &&
    resourcesOf(asked.join(',')).every(
      ({ name, type, count }) => count === 0 || own.some((has) => has.name === name && (!type || has.type === type)),
    )
  );
}

/** Slurm reads `&` and `|` from left to right. With counts, as in `[a*2&b*4]`, a node need only be one of the kinds. */
function meets(constraint: string, features: readonly string[]): boolean {
  const tokens = constraint.replaceAll(/\*\d+/g, '').match(/[&,|()[\]]|[^&,|()[\]]+/g) ?? [];
  const counted = constraint.includes('*');
  const outer: { value: boolean; either: boolean }[] = [];
  let [value, either] = [true, false];
  for (const token of tokens) {
    if ('&,|'.includes(token)) either = token === '|' || (counted && outer.length <= Number(constraint.includes('[')));
    else if ('(['.includes(token)) {
      outer.push({ value, either });
      [value, either] = [true, false];
    } else {
      const closed = ')]'.includes(token) ? outer.pop() : undefined;
      const operand: boolean = closed ? value : features.includes(token);
      if (closed) ({ value, either } = closed);
      value = either ? value || operand : value && operand;
    }
  }
  return value;
}

/**
 * For a job that names no count of nodes, squeue guesses one from the largest node of any partition. So if `largest`
 * is given, which is of the job's own partitions, the tasks are spread until they fit it.
 */
export function needsOf(job: SlurmJob, largest: Shape | undefined): Pick<Work, 'nodes' | 'each'> {
  const requested = (key: string): string => new RegExp(`(?:^|,)${key}=([^,]+)`).exec(job['tres-alloc'])?.[1] ?? '';
  const cpus = Math.max(1, job.NumCPUs);
  const leastCpus = Math.max(1, job.MinCpus);
  const gpus = Math.max(gpusIn(job['tres-per-job']), gpusIn(job['tres-per-task']) * job.NumTasks);
  // squeue does not say whether memory is by the node or by the CPU, but the job's total does.
  const memory = job.MinMemory === 0 ? 0 : megabytesOf(requested('mem'));
  const byNode = Number.isNaN(memory) || memory === job.MinMemory * Number(requested('node') || 1);

  let nodes = Math.max(1, job.NumNodes);
  if (largest) {
    const fed = byNode || memory === 0 ? Infinity : (largest.memoryMb * cpus) / memory;
    const most = Math.floor(Math.min(largest.cpus, fed) / leastCpus) * leastCpus;
    if (most > 0) nodes = Math.max(nodes, Math.ceil(cpus / most));
    if (largest.gpus > 0) nodes = Math.max(nodes, Math.ceil(gpus / largest.gpus));
  }
  return {
    nodes,
    each: {
      cpus: Math.max(leastCpus, Math.ceil(cpus / nodes)),
      memoryMb: byNode ? job.MinMemory : Math.ceil(memory / nodes),
      gpus: Math.max(gpusIn(job['tres-per-node']), gpusIn(job['tres-per-socket']), Math.ceil(gpus / nodes)),
    },
  };
}

/** How many tasks `1-9:2,20%3` has, and how many of the array may run at once. */
export function tasksOf({ ArrayTaskID }: SlurmJob): { count: number; limit: number } {
  const [ranges = '', limit] = ArrayTaskID.split('%');
  const count = ranges.split(',').reduce((sum, range) => {
    const [first = 0, last = first, step = 1] = range.split(/[-:]/).map(Number);
    return sum + Math.floor((last - first) / step) + 1;
  }, 0);
  return { count, limit: Number(limit) || Infinity };
}
