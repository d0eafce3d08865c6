import { followLoad } from '../../packages/core/src/features/policies/rules/autoscale/follow.ts';
import { nodesOf } from '../../packages/core/src/model/node.ts';
import { eligibleAt, type Job, shapeOf } from '../e2e/autoscale/scheduler.ts';
import { hour, minute, Site } from '../e2e/autoscale/site.ts';
import { Dice } from '../e2e/simulation/dice.ts';
import { heading, median, percentile, report } from './measure.ts';

const [cpus, max] = [8, 40];
const week = 7 * 24 * hour;
const stepMs = 10_000;
const seed = Number(process.argv.find((arg) => arg.startsWith('--seed='))?.slice('--seed='.length) ?? 1);

/** From Monday's first minute. People work from 8 to 18 on weekdays, and little comes at other times. */
function weekOfJobs(): Job[] {
  const dice = new Dice(seed);
  const jobs: Job[] = [];
  const lasting = (least: number, most: number) =>
    Math.round(least * (most / least) ** (dice.below(1001) / 1000)) * minute;
  for (let at = 0; at < week; at += stepMs) {
    const hourOfDay = (at / hour) % 24;
    const perHour = at < 5 * 24 * hour && hourOfDay >= 8 && hourOfDay < 18 ? 20 : 1;
    if (dice.below(hour / stepMs) >= perHour) continue;
    const job = {
      submittedAt: at,
      runMs: lasting(5, 240),
      nodes: 1,
      cpus: dice.pick([1, 2, 4, 8]),
      pools: ['compute'],
    };
    const kind = dice.below(100);
    if (kind < 2)
      for (let left = 50 + dice.below(151); left > 0; left--) jobs.push({ ...job, cpus: 2, runMs: lasting(10, 40) });
    else if (kind < 8) jobs.push({ ...job, nodes: 2 + dice.below(7), cpus });
    else if (kind < 11) jobs.push({ ...job, releasedAt: dice.chance(0.5) ? at + lasting(60, 720) : Infinity });
    else if (kind < 13) jobs.push(dice.chance(0.5) ? { ...job, cpus: 4 * cpus } : { ...job, nodes: 2 * max, cpus });
    else jobs.push(job);
  }
  return jobs;
}

const isRunnable = (job: Job) => job.cpus <= cpus && job.nodes <= max && eligibleAt(job) < Infinity;

/** Runs for the week, and on until the last job has ended and the pool is at its `min`. */
function replay(title: string, size: { min: number; max: number; idleMinutes: number }): number {
  const jobs = weekOfJobs();
  const runnable = jobs.filter(isRunnable);
  const site = new Site([{ name: 'compute', cpus, ...size }], jobs);
  while (site.now < week || site.machines.length > size.min || runnable.some(({ ended }) => !ended)) {
    if (site.now > 2 * week) throw new Error(`${title}: the work never ends.`);
    site.step(stepMs);
  }
  const waits = runnable.map((job) => (job.startedAt! - eligibleAt(job)) / minute);
  report(`${title}: node-hours`, site.nodeMs / hour, 'h');
  report('  against the least possible', site.nodeMs / hour / leastHours, 'times');
  report('  mean wait', waits.reduce((sum, wait) => sum + wait) / waits.length, 'min');
  report('  95th percentile', percentile(waits, 0.95), 'min');
  if (size.min < size.max) report('  operations', site.orders.length, '');
  return site.nodeMs;
}

/** No two tasks ask for the same, which is the worst case for packing. */
function ruleOnCrowd(): number {
  const dice = new Dice(seed);
  const site = new Site([{ name: 'compute', cpus: 64, min: 2000, max: 4000, idleMinutes: 10 }], []);
  const { cluster, scheduler } = site;
  const members = scheduler
    .members(0, true)
    .map((worker) => ({ ...worker, state: 'busy' as const, free: shapeOf(dice.below(9)) }));
  const waiting = Array.from({ length: 100_000 }, (_, index) => ({
    name: `job ${index}`,
    copies: 1,
    nodes: 1,
    each: { cpus: 1 + dice.below(4), memoryMb: 100 + dice.below(8000), gpus: 0 },
    exclusive: false,
    pools: ['compute'],
  }));
  const nodes = nodesOf(cluster, site.machines as any);
  const readings = [{ pools: ['compute'], queue: { members, waiting } }];
  const began = process.cpuUsage();
  const { order } = followLoad({
    now: 0,
    cluster,
    nodes,
    readings,
    affordable: () => Infinity,
    memory: undefined,
    lastOrder: null,
  });
  if (order?.command !== 'scale lab compute=4000') throw new Error(`The ruling was ${order?.command}.`);
  const { user, system } = process.cpuUsage(began);
  return (user + system) / 1000;
}

const all = weekOfJobs();
const leastHours = all
  .filter(isRunnable)
  .reduce((sum, job) => sum + (job.nodes * job.cpus * job.runMs) / cpus / hour, 0);
heading(
  `Autoscaling: a week of ${all.length} jobs, of which ${all.filter(isRunnable).length} can run, from seed ${seed}`,
);
report('the least possible: node-hours', leastHours, 'h');
const usualMs = replay(`0 to ${max} nodes, idle: 10m`, { min: 0, max, idleMinutes: 10 });
for (const idleMinutes of [2, 30]) replay(`0 to ${max} nodes, idle: ${idleMinutes}m`, { min: 0, max, idleMinutes });
for (const count of [max, Math.round(usualMs / week)])
  replay(`a fixed pool of ${count}`, { min: count, max: count, idleMinutes: 10 });
report('one ruling on 2,000 nodes and 100,000 tasks, CPU, median', median([1, 2, 3].map(ruleOnCrowd)), 'ms', 1000);
