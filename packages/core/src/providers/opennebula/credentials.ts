import { homedir } from 'node:os';
import { join } from 'node:path';
import { MusterError } from '../../base/errors.ts';
import { readText } from '../../base/text-file.ts';
import { type CloudSettings, endpointSchema } from './settings.ts';

const mostBytes = 65_536;

export function endpointOf({ endpoint }: CloudSettings): string {
  const given = endpoint ?? process.env.ONE_XMLRPC;
  if (!given) throw new MusterError('auth', "OpenNebula has no address. Set the cloud's `endpoint`, or ONE_XMLRPC.");
  const checked = endpointSchema.safeParse(given);
  if (checked.success) return checked.data;
  throw new MusterError('auth', `ONE_XMLRPC: ${checked.error.issues[0]?.message}`);
}

/** `user:password` or `user:token`, which every call carries. This is the only place where a secret is read. */
export function readSecret({ user, auth_file: file }: CloudSettings, configured?: string): string {
  if (user === undefined) return readAuthFile(file);
  const password = configured ?? process.env.ONE_PASSWORD;
  if (password && !/\p{Cc}/u.test(password)) return `${user}:${password}`;
  throw new MusterError(
    'auth',
    password
      ? "OpenNebula's password holds a line break or another control character. Remove it."
      : `There is no password for the OpenNebula user ${user}. Set ONE_PASSWORD, or remove the cloud's \`user\` to use ONE_AUTH.`,
  );
}

function readAuthFile(named: string | undefined): string {
  const file = named ?? (process.env.ONE_AUTH || join(homedir(), '.one', 'one_auth'));
  // Some put the secret itself in ONE_AUTH, so a path that could be one is not shown.
  const shown = file.includes(':') ? `the file that ${named ? 'auth_file' : 'ONE_AUTH'} names` : file;
  const refusal = (reason: string): MusterError =>
    new MusterError(
      'auth',
      `Cannot read OpenNebula's credentials from ${shown}: ${reason} ONE_AUTH names a file with one line, user:password.`,
    );
  const line = readText(file, mostBytes, (reason) => refusal(reason.replaceAll(file, shown)))?.trim();
  if (line === undefined || !/^[^:\p{Cc}]+:\P{Cc}+$/u.test(line)) throw refusal('it holds something else.');
  return line;
}
