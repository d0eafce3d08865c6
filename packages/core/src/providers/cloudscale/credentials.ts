import { createHash } from 'node:crypto';
import { MusterError } from '../../base/errors.ts';
import { isPlainUrl } from '../../cloud/endpoint.ts';

export const tokenVariable = 'CLOUDSCALE_API_TOKEN';
const passwordVariable = 'MUSTER_NODE_PASSWORD';
const urlVariable = 'CLOUDSCALE_API_URL';

export interface Credentials {
  url: string;
  token: string;
}

/** No message repeats a value: the URL may hold a password too. */
export function readCredentials(): Credentials {
  const token = process.env[tokenVariable]?.trim() ?? '';
  if (!/^[!-~]+$/.test(token)) {
    const cause = token === '' ? 'is not set' : 'holds characters that no token has';
    throw new MusterError('auth', `${tokenVariable} ${cause}. Set it to a read/write API token of your project.`);
  }
  const url = process.env[urlVariable]?.trim() || 'https://api.cloudscale.ch/v1';
  if (!isPlainUrl(url) || !isPrivateChannel(new URL(url))) {
    throw new MusterError(
      'auth',
      `${urlVariable} must be an https URL with no credentials or query. Write it like https://api.cloudscale.ch/v1, or unset it.`,
    );
  }
  return { url: url.replace(/\/+$/, ''), token };
}

function isPrivateChannel({ protocol, hostname }: URL): boolean {
  return protocol === 'https:' || (protocol === 'http:' && /^(127(\.\d+){3}|\[::1\]|localhost)$/.test(hostname));
}

/** Tells tokens apart, and is far too short to get one back from. */
export function fingerprintOf({ token }: Credentials): string {
  return `token-${createHash('sha256').update(`muster ${token}`).digest('hex').slice(0, 12)}`;
}

/** For the nodes of pools with `use_password`. Undefined if the user has set none. */
export function chosenPassword(): string | undefined {
  return process.env[passwordVariable]?.replace(/[\r\n]+$/, '') || undefined;
}

export const noPassword = `${passwordVariable} is not set. Set it to the password for the nodes, or remove \`use_password\`.`;
