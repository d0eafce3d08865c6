import { join } from 'shlex';
import type { Input } from './command.ts';

/** A command as it would be typed again, with those of its flags that say what it does. */
export function lineOf(name: string, { args, lists, switches }: Input, flags: readonly string[]): string {
  const given = flags.flatMap((flag) =>
    switches.has(flag) ? [`--${flag}`] : (lists.get(flag) ?? []).flatMap((value) => [`--${flag}`, value]),
  );
  return [name, ...args, join(given)].join(' ').trimEnd();
}
