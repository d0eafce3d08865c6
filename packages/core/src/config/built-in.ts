import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import * as z from 'zod';
import { MusterError } from '../base/errors.ts';
import type { Settings, Template } from '../model/template.ts';

/** A path in Muster's own `ansible` folder, which lies above both the bundle and the source. */
export function builtIn(path: string): string {
  for (let folder = import.meta.dirname; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, 'ansible', 'plugins'))) return join(folder, 'ansible', path);
  }
  throw new MusterError('config', "Muster's own ansible folder is missing. Install Muster again.");
}

export function playbookOf({ setup }: Template, occasion: 'setup' | 'resume'): string {
  const playbook = setup?.playbook ?? builtIn('site.yml');
  const resume = join(dirname(playbook), 'resume.yml');
  return occasion === 'setup' || (setup?.elasticluster && !existsSync(resume)) ? playbook : resume;
}

const groupSchema = z.object({
  summary: z.string(),
  needs: z.array(z.string()).default([]),
  single: z.boolean().default(false),
});
export type BuiltInGroup = z.infer<typeof groupSchema>;

/** The groups that the built-in playbook knows. */
export function builtInGroups(): Map<string, BuiltInGroup> {
  const file: unknown = JSON.parse(readFileSync(builtIn('groups.json'), 'utf8'));
  return new Map(Object.entries(z.record(z.string(), groupSchema).parse(file)));
}

let defaults: Settings | undefined;

/** The variables that the built-in roles can be given, each with its default. */
export function builtInDefaults(): Settings {
  return (defaults ??= Object.fromEntries(
    readdirSync(builtIn('roles'))
      .map((role) => builtIn(`roles/${role}/defaults/main.yml`))
      .filter((file) => existsSync(file))
      .flatMap((file) => Object.entries(z.record(z.string(), z.json()).parse(parse(readFileSync(file, 'utf8'))))),
  ));
}
