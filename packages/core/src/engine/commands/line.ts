import { join } from 'shlex';
import type * as z from 'zod';
import { MusterError } from '../../base/errors.ts';
import type { Input } from './command.ts';

/** A command as it would be typed again, with those of its flags that say what it does. */
export function lineOf(name: string, { args, lists, switches }: Input, flags: readonly string[]): string {
  const given = flags.flatMap((flag) =>
    switches.has(flag) ? [`--${flag}`] : (lists.get(flag) ?? []).flatMap((value) => [`--${flag}`, value]),
  );
  return [name, ...args, join(given)].join(' ').trimEnd();
}

/** A flag's value, read as the config would read it. */
export function valueOf<T>({ values }: Input, flag: string, schema: z.ZodType<T>): T | undefined {
  if (!values.has(flag)) return undefined;
  const result = schema.safeParse(values.get(flag));
  if (result.success) return result.data;
  throw new MusterError('usage', `--${flag}: ${result.error.issues[0]?.message}`);
}
