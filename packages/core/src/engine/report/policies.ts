import { formatDuration } from '../../base/wording.ts';
import { formatTerm } from '../../model/lease.ts';
import { describeSchedule, describeTurn, describeWeekly, type Schedule, turnsAround } from '../../model/schedule.ts';
import type { PoolView } from '../../model/view.ts';
import { span } from './layout.ts';
import type { Line } from './report.ts';

type Pools = readonly PoolView[];

/** With the pools that keep each, unless all do. */
function schedulesOf(pools: Pools): { schedule: Schedule; lead: string }[] {
  const groups = new Map<string, { schedule: Schedule; names: string[] }>();
  for (const { name, schedule } of pools) {
    const key = JSON.stringify(schedule);
    if (schedule) groups.set(key, { schedule, names: [...(groups.get(key)?.names ?? []), name] });
  }
  return [...groups.values()].map(({ schedule, names }) => ({
    schedule,
    lead: names.length === pools.length ? '' : `${names.join(', ')} `,
  }));
}

export function policyFields(pools: Pools): [label: string, text: string][] {
  return [
    ...schedulesOf(pools).map(({ schedule, lead }): [string, string] => [
      'schedule',
      lead + describeSchedule(schedule),
    ]),
    ...pools.flatMap(({ name, min, max, autoscale }): [string, string][] => {
      if (!autoscale) return [];
      const { idleMs } = autoscale;
      const idle = idleMs % 60_000 === 0 ? formatTerm(idleMs) : formatDuration(idleMs);
      return [['autoscale', `${name} ${min} to ${max}, idle ${idle}`]];
    }),
  ];
}

export function policyLines(pools: Pools): Line[] {
  return policyFields(pools).map(([label, text]) => [span(`  ${label}: `, 'faint'), span(text)]);
}

/** For a plan that a person's command has made. */
export function notesOnSchedules(pools: Pools, now: number): string[] {
  return schedulesOf(pools).flatMap(({ schedule, lead }) => {
    const next = turnsAround(schedule, now)?.next;
    return next ? [`The schedule next powers ${lead || 'it '}${next.to} at ${describeTurn(next, schedule)}.`] : [];
  });
}

/** As the config writes it. */
export function scheduleJson(schedule: Schedule | null | undefined): object | null {
  if (!schedule) return null;
  const { timeZone, on, off } = schedule;
  return { timezone: timeZone, on: on.map(describeWeekly), off: off.map(describeWeekly) };
}
