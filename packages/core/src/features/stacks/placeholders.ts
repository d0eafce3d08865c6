/** One `%KEY%` of a template. Its `mark` is a word found nowhere else, which stands in for it while the text is parsed. */
export interface Placeholder {
  key: string;
  line: number;
  mark: string;
}

export interface Marked {
  text: string;
  sites: Placeholder[];
  /** The sites whose marks are in this text, in order. */
  within(text: string): Placeholder[];
  replace(text: string, by: (site: Placeholder) => string): string;
}

const windowsVariables = new Set(
  `allusersprofile appdata commonprogramfiles comspec errorlevel homedrive homepath localappdata logonserver
  number_of_processors pathext processor_architecture programdata programfiles programw6432 psmodulepath systemdrive
  systemroot userdnsdomain userprofile windir`.split(/\s+/),
);

/** In lower case these are just as likely to be a user's keys. */
const windowsWords = /^(CD|COMPUTERNAME|DATE|OS|PATH|Path|PUBLIC|RANDOM|TEMP|Temp|TIME|TMP|USERDOMAIN|USERNAME)$/;

/** Whether `%key%` is something else, judging by the few characters on each side. */
function isOtherUse(key: string, before: string, after: string): boolean {
  if (!/^[A-Za-z_][\w-]*$/.test(key)) return true;
  if (windowsVariables.has(key.toLowerCase()) || windowsWords.test(key)) return true;
  // In `%Y-%m` and `%s%s`, what looks like the closing sign opens the next conversion.
  const converts = /^(l{0,2}[A-Za-z]([-_].*|[A-Z]{1,2})?|.*[-_])$/.test(key);
  if (converts && /^([A-Za-z{]|[-+.\d]*\d[a-z]|[-:][A-Za-z](?![A-Za-z])|%(?![\w-]+%))/.test(after)) return true;
  const encodes = /^[a-f](\d|[a-f]$)/i.test(key) || (/^[a-f]{2}/i.test(key) && /%[\da-f]{2}$/i.test(before));
  return encodes && /^[\da-f]{2}/i.test(after);
}

/** flight-cloud's `%&file: PATH%` and `%&cmd: COMMAND%`. */
export function isDirective(key: string): boolean {
  return /^&(file|cmd):/.test(key);
}

/** The path of a `%&file: PATH%`. Undefined for any other key. */
export function pathIn(key: string): string | undefined {
  return /^&file:(.*)/.exec(key)?.[1]?.trim();
}

function keyAt(text: string, index: number): string | undefined {
  const candidate = /%(&(?:file|cmd):[^%\n]+|[\w.-]+)%/y;
  candidate.lastIndex = index;
  return candidate.exec(text)?.[1];
}

/** Puts a mark in place of each placeholder. A key that has a value is one, whatever it looks like. */
export function markPlaceholders(source: string, values: ReadonlyMap<string, string>): Marked {
  const taken = [source, ...values.values()].join('\n');
  let salt = 0;
  while (taken.includes(`Mark${salt}q`)) salt += 1;
  const sites: Placeholder[] = [];
  let [text, copied, line] = ['', 0, 1];
  for (const { 0: sign, index } of source.matchAll(/[%\n]/g)) {
    if (sign === '\n') line += 1;
    const key = index < copied ? undefined : keyAt(source, index);
    if (key === undefined) continue;
    const end = index + key.length + 2;
    if (!values.has(key) && !isDirective(key)) {
      const overlapsGiven = values.has(keyAt(source, end - 1) ?? '');
      const [before, after] = [source.slice(Math.max(0, index - 3), index), source.slice(end, end + 80)];
      if (overlapsGiven || isOtherUse(key, before, after)) continue;
    }
    const mark = `Mark${salt}q${sites.length}q`;
    sites.push({ key, line, mark });
    text += source.slice(copied, index) + mark;
    copied = end;
  }
  const marks = new RegExp(`Mark${salt}q(\\d+)q`, 'g');
  return {
    text: text + source.slice(copied),
    sites,
    within: (part) => [...part.matchAll(marks)].flatMap((match) => sites[Number(match[1])] ?? []),
    replace: (part, by) =>
      part.replace(marks, (mark, number: string) => {
        const site = sites[Number(number)];
        return site ? by(site) : mark;
      }),
  };
}
