import { createHash } from 'node:crypto';
import * as z from 'zod';
import { MusterError } from '../../base/errors.ts';
import { hasStatus, unlessMissing } from '../../cloud/http/errors.ts';
import type { OpenStackSession } from './session.ts';

const replySchema = z.object({ keypair: z.object({ public_key: z.string() }) });

/** Without its comment. */
function bare(publicKey: string): string {
  return publicKey.trim().split(/\s+/).slice(0, 2).join(' ');
}

export function keyPairName(named: string | null, publicKey: string | null): string | undefined {
  if (named !== null || publicKey === null) return named ?? undefined;
  const key = Buffer.from(bare(publicKey).split(' ')[1] ?? '', 'base64');
  return `muster-${createHash('sha256').update(key).digest('hex').slice(0, 16)}`;
}

/** Whether the pair exists, and why it will not do. With no key of our own, any that exists will. */
export async function checkKeyPair(
  session: OpenStackSession,
  name: string,
  publicKey: string | null,
): Promise<{ exists: boolean; fault?: string }> {
  const held = await unlessMissing(session.get('compute', `/os-keypairs/${encodeURIComponent(name)}`, replySchema));
  if (!held && publicKey === null)
    return {
      exists: false,
      fault: `There is no key pair ${name}. Give the template a \`login\` whose key can be uploaded.`,
    };
  if (held && publicKey !== null && bare(held.keypair.public_key) !== bare(publicKey))
    return {
      exists: true,
      fault: `The key pair ${name} holds a different key from login.key. Use that key, or another \`key_name\`.`,
    };
  return { exists: held !== undefined };
}

/** A pair belongs to the user and is shared by their clusters, so it is never replaced or deleted. */
export async function ensureKeyPair(session: OpenStackSession, name: string, publicKey: string | null): Promise<void> {
  for (let isFirst = true; ; isFirst = false) {
    const { exists, fault } = await checkKeyPair(session, name, publicKey);
    if (fault) throw new MusterError('invalid', fault);
    if (exists || publicKey === null) return;
    try {
      const body = { keypair: { name, public_key: bare(publicKey) } };
      return await session.send({ service: 'compute', method: 'POST', path: '/os-keypairs', body });
    } catch (error) {
      // Another cluster got there first.
      if (!isFirst || !hasStatus(error, 409)) throw error;
    }
  }
}
