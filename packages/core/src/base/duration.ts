import parseDuration from 'parse-duration';

export const durationRule = 'Write it like 90s, 10m or 2h.';

/** In milliseconds. A bare number is seconds. Undefined if the text is no length of time, or is zero. */
export function millisecondsOf(text: string): number | undefined {
  if (text.length > 40 || !/^(\d+(\.\d+)? ?(ms|s|m|h|d|sec|min) ?)*(\d+(\.\d+)?)?$/.test(text)) return undefined;
  return parseDuration(/\d$/.test(text) ? `${text}s` : text) || undefined;
}
