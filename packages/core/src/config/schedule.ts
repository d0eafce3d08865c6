import type * as z from 'zod';
import { nearest } from '../base/suggest.ts';
import { listOf, scalar, text } from '../cloud/config/values.ts';
import { dayNames, describeWeekly, type Schedule, type Weekly } from '../model/schedule.ts';
import { isTimeZone } from '../model/wall-time.ts';
import type { Section } from './section.ts';

const mostTimes = 50;

const namedDays = new Map([
  ['daily', 'sun-sat'],
  ['weekdays', 'mon-fri'],
  ['weekends', 'sat-sun'],
]);

function dayOf(word: string): number {
  return word.length < 3 ? -1 : dayNames.findIndex((name) => name.toLowerCase().startsWith(word));
}

function daysOf(words: string): number[] | undefined {
  const days = new Set<number>();
  for (const part of words.split(',').map((word) => word.trim())) {
    const [first = -1, last = first, more] = (namedDays.get(part) ?? part).split(/\s*[-–]\s*/).map(dayOf);
    if (first < 0 || last < 0 || more !== undefined) return undefined;
    for (let step = 0; step <= (last - first + 7) % 7; step++) days.add((first + step) % 7);
  }
  return [...days].toSorted((a, b) => a - b);
}

const weekly: z.ZodType<Weekly> = scalar(
  'a time of the week',
  'Write it like 18:00, Mon-Fri 08:30 or "Sat,Sun 10:00", from 00:00 to 23:59.',
  (value) => {
    const match = value.length > 100 ? null : /^(?:(.*\S)\s+)?([01]?\d|2[0-3]):([0-5]\d)$/.exec(value.toLowerCase());
    const days = match && daysOf(match[1] ?? 'daily');
    return match && days ? { days, minute: Number(match[2]) * 60 + Number(match[3]) } : undefined;
  },
);

function readTimeZone(section: Section): string | undefined {
  const name = section.required('timezone', text, 'Europe/Zurich');
  if (name === undefined || isTimeZone(name)) return name;
  const zones = Intl.supportedValuesOf('timeZone');
  const meant = zones.find((zone) => zone.toLowerCase().endsWith(`/${name.toLowerCase()}`)) ?? nearest(name, zones);
  const fix = meant ? `Did you mean ${meant}?` : 'Name a place, such as Europe/Zurich or America/New_York, or UTC.';
  section.report(['timezone'], `${JSON.stringify(name.slice(0, 80))} is not a time zone. ${fix}`);
  return undefined;
}

/** A template's or a pool's. Null is `none`, by which a pool is left out of its template's. */
export function readSchedule(owner: Section): Schedule | null | undefined {
  if (!owner.has('schedule')) return undefined;
  if (owner.says('schedule', 'none')) return null;
  const section = owner.section('schedule');
  const timeZone = readTimeZone(section);
  const [on = [], off = []] = ['on', 'off'].map((key) => section.optional(key, listOf(weekly)));
  section.close();
  if (timeZone === undefined || section.faulty) return undefined;

  if (on.length + off.length === 0) section.missing('off', 'Mon-Fri 18:00');
  else if (on.length + off.length > mostTimes)
    section.report(
      [],
      `A schedule has at most ${mostTimes} times. Combine days that have the same time, as in Mon-Fri 08:00.`,
    );
  else {
    const clash = on
      .flatMap(({ days, minute }) => days.map((day) => ({ days: [day], minute })))
      .find(({ days: [day = 0], minute }) => off.some((other) => other.minute === minute && other.days.includes(day)));
    if (clash) section.report(['off'], `${describeWeekly(clash)} is a time for both on and off. Move one of them.`);
  }
  return { timeZone, on, off };
}
