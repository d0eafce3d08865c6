/** A string of a parsed template. A key's path is that of its value. */
export interface TemplateString {
  text: string;
  path: string[];
  /** For a key: all the keys of its mapping. */
  siblings?: string[];
}

function entriesOf(data: unknown): [string, unknown][] | undefined {
  return typeof data === 'object' && data !== null ? Object.entries(data) : undefined;
}

export function* stringsOf(data: unknown, path: string[] = []): Generator<TemplateString> {
  if (typeof data === 'string') yield { text: data, path };
  const entries = entriesOf(data) ?? [];
  const siblings = entries.map(([key]) => key);
  for (const [key, value] of entries) {
    if (!Array.isArray(data)) yield { text: key, path: [...path, key], siblings };
    yield* stringsOf(value, [...path, key]);
  }
}

export function mapStrings(data: unknown, change: (text: string) => string): unknown {
  if (typeof data === 'string') return change(data);
  if (Array.isArray(data)) return data.map((item) => mapStrings(item, change));
  const entries = entriesOf(data);
  return entries ? Object.fromEntries(entries.map(([key, value]) => [change(key), mapStrings(value, change)])) : data;
}

/** The first part of `marked` that is not in `filled` as `fill` would have it. Text may have become a number or a boolean. */
export function firstDifference(marked: unknown, filled: unknown, fill: (text: string) => string): string | undefined {
  if (typeof marked === 'string') {
    const text = fill(marked);
    const same = typeof filled === 'number' ? Number(text) === filled : !entriesOf(filled) && String(filled) === text;
    return same ? undefined : marked;
  }
  const [expected, found] = [entriesOf(marked), new Map(entriesOf(filled))];
  if (!expected) return Object.is(marked, filled) ? undefined : '';
  for (const [key, value] of expected) {
    const difference = found.has(fill(key)) ? firstDifference(value, found.get(fill(key)), fill) : key;
    if (difference !== undefined) return difference;
  }
  return expected.length === found.size ? undefined : '';
}
