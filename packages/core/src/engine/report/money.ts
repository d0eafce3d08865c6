import { listed } from '../../base/wording.ts';
import { type Estimate, exact, hoursInMonth, type Money, type Rate, times } from '../../model/money.ts';
import type { Budget } from '../../model/policy.ts';

const formats = new Map<string, Intl.NumberFormat>();

/** `toLocaleString` would make a new format for each figure of each frame. */
export function formatNumber(figure: number, options: Intl.NumberFormatOptions): string {
  const key = JSON.stringify(options);
  const format = formats.get(key) ?? new Intl.NumberFormat('en-US', options);
  formats.set(key, format);
  return format.format(figure);
}

/** `1,460`, `12.40`, `0.096`, `0.000041`: only nothing is written as 0. */
export function formatAmount(amount: number): string {
  const size = Math.abs(amount);
  if (size === 0) return '0';
  if (size >= 1) {
    const digits = size >= 100 ? 0 : 2;
    return formatNumber(amount, { minimumFractionDigits: digits, maximumFractionDigits: digits });
  }
  const text = formatNumber(amount, { maximumSignificantDigits: size >= 0.1 ? 3 : 2 });
  return /\.\d\d/.test(text) ? text : Number(text).toFixed(2);
}

export function formatMoney({ amount, currency }: Money): string {
  return `${formatAmount(amount)} ${currency}`;
}

/** `0.19 USD/h`, `0.19 USD/h + 2.00 CHF/h + unknown`, `unknown`, or `0/h` if nothing is billed. */
export function formatEstimate({ known, unknown }: Estimate, per = ''): string {
  // Beside what is unknown, a known 0 would read as if all were free.
  const shown = known.filter(({ amount }) => amount !== 0 || unknown.length === 0);
  const parts = [...shown.map((money) => formatMoney(money) + per), ...(unknown.length > 0 ? ['unknown'] : [])];
  return parts.join(' + ') || `0${per}`;
}

/** `~0.19 USD/h`. The tilde marks an estimate where there is no room for the word. */
export function formatHourly(hourly: Estimate): string {
  return formatEstimate(hourly, '/h').replace(/^(?=\d)(?!0\/h)/, '~');
}

export function isWhollyUnknown({ known, unknown }: Estimate): boolean {
  return unknown.length > 0 && known.every(({ amount }) => amount === 0);
}

export function formatDay(at: number): string {
  return new Date(at).toISOString().slice(0, 10);
}

/** `estimated 0.05 USD/h for disks, NAT`: what for is said once no machine is among it. */
export function describeRate({ hourly, billed }: Rate): string {
  const what = billed.length > 0 && !billed.includes('machines') ? ` for ${billed.join(', ')}` : '';
  return isWhollyUnknown(hourly) ? `cost unknown${what}` : `estimated ${formatEstimate(hourly, '/h')}${what}`;
}

export function rateFields({ hourly, billed, pricesAsOf }: Rate): [string, string | null][] {
  const monthly = formatEstimate(times(hourly, hoursInMonth), '/month');
  return [
    ['cost', isWhollyUnknown(hourly) ? 'unknown' : `estimated ${formatEstimate(hourly, '/h')}`],
    ['', hourly.known.some(({ amount }) => amount > 0) ? monthly : null],
    ['billed for', billed.join(', ') || null],
    ['no price for', listed(hourly.unknown) || null],
    ['prices of', pricesAsOf === null ? null : formatDay(pricesAsOf)],
  ];
}

/** `amount` is null unless it is the whole sum, so that no script takes a part for it. */
export function estimateJson({ known, unknown }: Estimate): object {
  const sums = known.map(({ amount, currency }) => ({ amount: exact(amount), currency }));
  const isWhole = unknown.length === 0 && sums.length <= 1;
  const whole = isWhole ? (sums[0] ?? { amount: 0, currency: null }) : { amount: null, currency: null };
  return { ...whole, known: sums, unknown };
}

export function hourlyAndMonthlyJson(hourly: Estimate): object {
  return { hourly: estimateJson(hourly), monthly: estimateJson(times(hourly, hoursInMonth)) };
}

export function rateJson({ hourly, pricesAsOf }: Rate): object {
  return { ...hourlyAndMonthlyJson(hourly), pricesAsOf: dateJson(pricesAsOf) };
}

export function dateJson(at: number | null): string | null {
  return at === null ? null : new Date(at).toISOString();
}

/** `5 CHF/h` and `1000 CHF/month`, with the figures as they were written. */
export function budgetWords({ hourly, monthly, currency }: Budget = {}): string[] {
  const unit = currency === undefined ? '' : ` ${currency}`;
  return [
    ...(hourly === undefined ? [] : [`${hourly}${unit}/h`]),
    ...(monthly === undefined ? [] : [`${monthly}${unit}/month`]),
  ];
}
