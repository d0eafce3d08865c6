import * as z from 'zod';
import { dayMs } from '../../../base/clock.ts';
import { millisecondsOf } from '../../../base/duration.ts';
import { MusterError } from '../../../base/errors.ts';
import { formatMoment } from '../../../base/wording.ts';
import { startOfMonth } from './billing-intervals.ts';

const examples = 'Write it like 12h, 7d, 2w, today, yesterday, 2026-12, 2026-12-01 or 2026-12-01T09:00+01:00.';
const isoPattern = /^(\d{4}-\d\d)(?:(-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d{1,9})?)? ?(Z|UTC|[+-]\d\d:?\d\d)?)?)?$/;

/** The moment that `--since` means. Days, and times with no offset, are by UTC. */
export function parseSince(typed: string | undefined, now: number): number {
  if (typed === undefined) return startOfMonth(now);
  const refuse = (cause: string): MusterError => new MusterError('usage', `--since ${typed.slice(0, 60)} ${cause}`);
  const text = typed.trim();
  const since = byWord(text.toLowerCase(), now) ?? byCalendar(text.toUpperCase());
  if (since === undefined) throw refuse(`is not a date or a length of time. ${examples}`);
  if (Number.isNaN(since)) throw refuse('is not a valid date. Check its month, day and time, which go in that order.');
  if (since > now) throw refuse(`is in the future: it is now ${formatMoment(now)}. Give an earlier time.`);
  return Math.max(0, since);
}

function byWord(text: string, now: number): number | undefined {
  const today = now - (now % dayMs);
  if (text === 'today') return today;
  if (text === 'yesterday') return today - dayMs;
  // A bare number would be read as seconds, where a year or a day was meant.
  if (/\d$/.test(text)) return undefined;
  const ago = millisecondsOf(text.replace(/^(\d{1,6})w$/, (_, weeks) => `${Number(weeks) * 7}d`));
  return ago === undefined ? undefined : now - ago;
}

/** NaN for a date such as 30 February, which `Date.parse` alone would move into March. */
function byCalendar(text: string): number | undefined {
  const [, month, day = '-01', time = '00:00', seconds = ':00', zone = 'Z'] = isoPattern.exec(text) ?? [];
  if (month === undefined) return undefined;
  const whole = `${month}${day}T${time}${seconds}${zone.replace('UTC', 'Z').replace(/(\d\d)(\d\d)/, '$1:$2')}`;
  return z.iso.datetime({ offset: true }).safeParse(whole).success ? Date.parse(whole) : NaN;
}
