import { Temporal } from 'temporal-polyfill';

// A wall time is what the clocks of a time zone show, as the milliseconds at which those of UTC show the same.

function zoned(at: number, timeZone: string): Temporal.ZonedDateTime {
  return Temporal.Instant.fromEpochMilliseconds(Math.floor(at)).toZonedDateTimeISO(timeZone);
}

/** A bare offset or an abbreviation is left out: it knows no daylight saving, or means several places. */
export function isTimeZone(name: string): boolean {
  if (!/^UTC$|^[A-Z]+\//i.test(name)) return false;
  try {
    zoned(0, name);
    return true;
  } catch {
    return false;
  }
}

/**
 * The latest wall time that the zone has reached. It stands still while the clocks repeat an hour, so every wall time is
 * passed exactly once: a repeated one the first time, and a skipped one as the clocks jump.
 */
export function wallTime(at: number, timeZone: string): number {
  const now = zoned(at, timeZone);
  const first = now.toPlainDateTime().toZonedDateTime(timeZone, { disambiguation: 'earlier' });
  const setBack = first.equals(now) ? null : first.getTimeZoneTransition('next');
  const reached = setBack?.subtract({ milliseconds: 1 }) ?? now;
  return reached.epochMilliseconds + reached.offsetNanoseconds / 1e6;
}
