import { homedir } from 'node:os';
import { resolve } from 'node:path';
import * as z from 'zod';
import { text } from './values.ts';

/** An absolute path, with `~`, `$VAR` and `${VAR}` expanded. A relative one starts from `folder`. */
export function pathFrom(folder: string): z.ZodType<string> {
  return text.transform((value, context) => {
    const expanded = value.replace(/^~(?=\/|$)|\$(\w+)|\$\{(\w+)\}/g, (_, bare?: string, braced?: string) => {
      const name = bare ?? braced;
      const found = name === undefined ? homedir() : process.env[name];
      if (found === undefined)
        context.addIssue({
          code: 'custom',
          message: `The variable ${name} is not set. Set it, or write the path out.`,
        });
      return found ?? '';
    });
    return resolve(folder, expanded);
  });
}

/** For a provider's keys, which are read with no folder to start from. */
export const wholePath: z.ZodType<string> = z
  .unknown()
  .refine((value) => /^\s*[/~$]/.test(String(value)), 'Write the whole path, from / or ~.')
  .pipe(pathFrom('/'));
