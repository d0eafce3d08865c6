import * as z from 'zod';
import type { CloudErrorKind } from '../../base/errors.ts';
import { jsonOf } from '../../base/json.ts';
import type { HttpReply } from '../../cloud/http/client.ts';

const longestWords = 400;
const shortestToken = 16;

const errorSchema = z.object({ message: z.string(), type: z.string().optional() });
// Each service wraps its error in a key of its own, such as `error`, `badRequest` or `NeutronError`.
const bodySchema = z.union([errorSchema, z.record(z.string(), errorSchema).transform((it) => Object.values(it)[0])]);

/** Keystone quotes a request that is malformed, and a token that it does not know, so `secrets` are taken out. */
export function explainRefusal(
  reply: HttpReply,
  secrets: Iterable<string>,
): { message: string; kind: CloudErrorKind | undefined } {
  const { message = '', type = '' } = bodySchema.safeParse(jsonOf(reply.text)).data ?? {};
  // A short password that was not quoted would show by what is missing from the usual words.
  const quoted = [...secrets].filter((secret) => reply.status === 400 || secret.length >= shortestToken);
  const words = tidy(quoted.reduce((rest, secret) => rest.replaceAll(secret, '***'), message));
  const request = reply.headers['x-openstack-request-id'];
  const source = `HTTP ${reply.status}${typeof request === 'string' ? `, request ${request}` : ''}`;
  const fix = reply.status === 401 ? ' Check the credentials.' : '';
  return {
    message: `OpenStack answered: ${words || 'no reason given'} (${source}).${fix}`,
    kind: reply.status < 500 ? shortageIn(`${type} ${message}`) : undefined,
  };
}

/** Nova gives a shortage no code of its own: a quota is a 403, and a full cloud is a fault on the server. */
export function shortageIn(words: string): 'quota' | 'capacity' | undefined {
  if (/OverQuota|Quota exceeded|exceeds allowed .*quota|LimitExceeded|Maximum number of .* exceeded/i.test(words))
    return 'quota';
  return /No valid host|NoValidHost|IpAddressGenerationFailure|ExternalIpAddressExhausted|availability zone is not available/.test(
    words,
  )
    ? 'capacity'
    : undefined;
}

export function tidy(words: string): string {
  return words.replaceAll(/\s+/g, ' ').trim().slice(0, longestWords).replace(/\.$/, '');
}
