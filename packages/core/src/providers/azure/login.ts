import { randomBytes } from 'node:crypto';
import { MusterError } from '../../base/errors.ts';

export const defaultUser = 'azureuser';
export const passwordVariable = 'MUSTER_WINDOWS_PASSWORD';

const reservedUsers = new Set(
  `1 123 a actuser adm admin admin1 admin2 administrator aspnet backup console david guest john owner root server sql
  support support_388945a0 sys test test1 test2 test3 user user1 user2 user3 user4 user5`.split(/\s+/),
);

export function faultOfUser(user: string): string | null {
  const fix = `Choose another, such as ${defaultUser}: Azure creates the user that you name.`;
  if (reservedUsers.has(user.toLowerCase())) return `Azure refuses ${user} as an administrator's name. ${fix}`;
  return /^[a-z_][\w-]{0,31}$/i.test(user)
    ? null
    : `Azure takes up to 32 letters, digits, - and _ as a user's name. ${fix}`;
}

/** Undefined if the user has set none. */
export function chosenPassword(): string | undefined {
  const password = process.env[passwordVariable]?.replace(/[\r\n]+$/, '');
  if (!password) return undefined;
  const kinds = [/[a-z]/, /[A-Z]/, /\d/, /[\W_]/].filter((kind) => kind.test(password)).length;
  if (kinds >= 3 && password.length >= 8 && password.length <= 123) return password;
  throw new MusterError(
    'invalid',
    `Azure would refuse the password in ${passwordVariable}. Use 8 to 123 characters, of three of these kinds: lower case, upper case, digits and others.`,
  );
}

/** For a VM that must have a password that nobody is to know. */
export function randomPassword(): string {
  return `aZ9-${randomBytes(24).toString('base64url')}`;
}

// An RSA key of 2,048 bits takes this many bytes in OpenSSH's format, with the shortest exponent.
const leastRsaBytes = 277;

export function requireUsableKey(publicKey: string | null): void {
  if (publicKey === null) return;
  const [type, body = ''] = publicKey.split(' ');
  if (type === 'ssh-ed25519' || (type === 'ssh-rsa' && Buffer.from(body, 'base64').length >= leastRsaBytes)) return;
  throw new MusterError(
    'invalid',
    'Azure takes only Ed25519 keys, and RSA keys of 2,048 bits or more. Make one with `ssh-keygen -t ed25519`, and name it in login.key.',
  );
}
