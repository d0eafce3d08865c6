import * as z from 'zod';
import { dayMs } from '../base/clock.ts';
import { wallTime } from './wall-time.ts';

/** `days` count from Sunday, which is 0, and `minute` from midnight. */
const weeklySchema = z.object({ days: z.array(z.int()), minute: z.int() });
export type Weekly = z.infer<typeof weeklySchema>;

export const scheduleSchema = z.object({ timeZone: z.string(), on: z.array(weeklySchema), off: z.array(weeklySchema) });
export type Schedule = z.infer<typeof scheduleSchema>;

export const dayNames = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** One scheduled change. `at` is a wall time. */
export interface ScheduledChange {
  to: 'on' | 'off';
  at: number;
}

/** The latest change that is due, and the one after it. A schedule has at least one in a week. */
export function turnsAround(schedule: Schedule, now: number): { last: ScheduledChange; next: ScheduledChange } | null {
  const wall = wallTime(now, schedule.timeZone);
  const today = Math.floor(wall / dayMs) * dayMs;
  const turns = Array.from({ length: 15 }, (_, index) => today + (index - 7) * dayMs)
    .flatMap((day) =>
      (['on', 'off'] as const).flatMap((to) =>
        schedule[to]
          .filter(({ days }) => days.includes(new Date(day).getUTCDay()))
          .map(({ minute }) => ({ to, at: day + minute * 60_000 })),
      ),
    )
    .toSorted((a, b) => a.at - b.at);
  const [last, next] = [turns.findLast(({ at }) => at <= wall), turns.find(({ at }) => at > wall)];
  return last && next ? { last, next } : null;
}

/** `Fri 18:00 (Europe/Zurich)`. */
export function describeTurn({ at }: ScheduledChange, { timeZone }: Schedule): string {
  return `${describeWeekly({ days: [new Date(at).getUTCDay()], minute: (at % dayMs) / 60_000 })} (${timeZone})`;
}

/** As the config writes it. */
export function describeWeekly({ days, minute }: Weekly): string {
  const time = new Date(minute * 60_000).toISOString().slice(11, 16);
  if (days.length === 7) return time;
  const names = [1, 2, 3, 4, 5, 6, 0].map((day) => (days.includes(day) ? dayNames[day]?.slice(0, 3) : '|'));
  const runs = names
    .join(' ')
    .split('|')
    .map((run) => run.trim().replace(/ .* /, '-').replace(' ', ','));
  return `${runs.filter(Boolean).join(',')} ${time}`;
}

export function describeSchedule(schedule: Schedule): string {
  const parts = (['on', 'off'] as const)
    .filter((to) => schedule[to].length > 0)
    .map((to) => `${to} ${schedule[to].map(describeWeekly).join(' and ')}`);
  return `${parts.join(', ')} (${schedule.timeZone})`;
}
