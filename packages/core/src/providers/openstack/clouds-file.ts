import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseDocument } from 'yaml';
import * as z from 'zod';
import { MusterError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import { readSettingsFile } from '../../base/text-file.ts';
import { printable } from '../../base/wording.ts';

/** OpenStack's own names, such as `project_name`, with those under `auth` brought up beside the rest. */
export type OsOptions = Record<string, string | undefined>;

const keysSchema = z.record(z.string(), z.unknown());
const fileSchema = z.object({ clouds: keysSchema });

/** One cloud of clouds.yaml, with what secure.yaml adds to it. */
export function readNamedCloud(name: string, env: NodeJS.ProcessEnv): OsOptions {
  const folders = [
    process.cwd(),
    join(env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'openstack'),
    '/etc/openstack',
  ];
  const find = (stem: string, named: string | undefined): string | undefined =>
    named ||
    folders
      .flatMap((folder) => ['yaml', 'yml', 'json'].map((ending) => join(folder, `${stem}.${ending}`)))
      .find(existsSync);
  const [open, secure] = [find('clouds', env.OS_CLIENT_CONFIG_FILE), find('secure', env.OS_CLIENT_SECURE_FILE)];
  if (open === undefined) {
    throw new MusterError(
      'auth',
      `The cloud ${name} needs a clouds.yaml, and there is none in ${folders.join(', ')}. Put it there, or set OS_CLIENT_CONFIG_FILE.`,
    );
  }
  const [clouds, secrets] = [cloudsIn(open), secure === undefined ? {} : cloudsIn(secure)];
  if (!Object.hasOwn(clouds, name) && !Object.hasOwn(secrets, name))
    throw new MusterError(
      'auth',
      printable(`${open} has no cloud named ${name}. ${suggest(name, Object.keys(clouds))}`),
    );
  return { ...flatten(clouds[name]), ...flatten(secrets[name]) };
}

function cloudsIn(file: string): Record<string, unknown> {
  const refuse = (cause: string): MusterError => new MusterError('auth', `${file} ${cause}`);
  const source = readSettingsFile(file, (reason) => refuse(`cannot be read: ${reason}`));
  // Every scalar stays text, so that a password such as 0123 is sent as it was typed.
  const document = parseDocument(source, { schema: 'failsafe', merge: true, logLevel: 'silent', uniqueKeys: false });
  const [error] = document.errors;
  // The parser's own message quotes the line, which may hold a password.
  if (error) throw refuse(`is not valid YAML, at line ${error.linePos?.[0].line}. Fix it there.`);
  try {
    return fileSchema.parse(document.toJS()).clouds;
  } catch {
    throw refuse('has no `clouds:` that can be read. Download it again from your cloud, or fix it.');
  }
}

function flatten(cloud: unknown): OsOptions {
  const keys = keysSchema.safeParse(cloud).data ?? {};
  const all = Object.entries({ ...keys, ...keysSchema.safeParse(keys.auth).data });
  return Object.fromEntries(
    all.flatMap(([key, value]) => (typeof value === 'string' && value ? [[key.replaceAll('-', '_'), value]] : [])),
  );
}
