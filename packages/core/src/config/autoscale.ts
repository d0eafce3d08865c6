import { defined } from '../base/defined.ts';
import { duration, scalar, wholeNumber } from '../cloud/config/values.ts';
import { declaredDrain, serviceGroups } from '../model/drain.ts';
import type { Autoscale } from '../model/policy.ts';
import type { Pool } from '../model/template.ts';
import type { Section } from './section.ts';

const usualIdleMs = 600_000;

const wanted = scalar('true or false', 'Write `autoscale: true`, or keys such as `autoscale: {idle: 10m}`.', (value) =>
  /^(true|yes|on|false|no|off)$/i.test(value) ? /^(true|yes|on)$/i.test(value) : undefined,
);

const idle = duration.refine(
  (ms) => ms >= 1000,
  'This is too short. Write how long a node may stay idle, such as 10m.',
);

const megabytes = scalar('an amount of memory', 'Write it with a unit, such as 16G or 512M.', (value) => {
  const [, digits, unit = ''] = /^(\d{1,8}(?:\.\d{1,2})?) ?([MGT])(?:i?B|i)?$/i.exec(value) ?? [];
  return Math.floor(Number(digits) * 1024 ** 'MGT'.indexOf(unit.toUpperCase())) || undefined;
});

export function readAutoscale(pool: Section): Autoscale | undefined {
  if (!pool.holdsKeys('autoscale')) return pool.optional('autoscale', wanted) ? { idleMs: usualIdleMs } : undefined;
  const section = pool.section('autoscale');
  const idleMs = section.optional('idle', idle) ?? usualIdleMs;
  const shape = defined({
    cpus: section.optional('cpus', wholeNumber('a count of CPUs', 1, 100_000)),
    memoryMb: section.optional('memory', megabytes),
    gpus: section.optional('gpus', wholeNumber('a count of GPUs', 0, 1000)),
  });
  for (const key of ['min', 'max'].filter((bound) => section.keys().includes(bound) && section.has(bound)))
    section.report([key], `This belongs to the pool. Move it out, beside \`autoscale\`.`);
  section.close();
  return { idleMs, ...(Object.keys(shape).length > 0 && { shape }) };
}

/** A simulated cloud makes up a queue, so its pools need no scheduler. */
export function checkAutoscale(pool: Pool, section: Section, cloud: { isGateway: boolean; simulated: boolean }): void {
  if (!pool.autoscale) return;
  const refuse = (message: string): void => section.report(['autoscale'], message);
  const service = pool.groups.find((group) => serviceGroups.includes(group));
  const drain = declaredDrain(pool)?.kind;
  if (cloud.isGateway) refuse('A cluster always has one gateway. Remove this key.');
  else if (service) refuse(`The other nodes depend on this pool's ${service}. Move this key to a pool of workers.`);
  else {
    if (!section.has('max')) refuse('Autoscaling needs an upper limit. Give the pool a `max`, such as `max: 10`.');
    if (drain === 'slurm' || drain === 'kubernetes' || cloud.simulated) return;
    refuse(
      pool.drain
        ? "Autoscaling needs a scheduler's queue. Set the pool's `drain` to slurm or kubernetes, or remove this key."
        : "Autoscaling needs a scheduler's queue. Add slurm_worker or kubernetes_worker to the pool's groups, or set its `drain` to slurm or kubernetes.",
    );
  }
}
