import * as z from 'zod';
import type { CloudErrorKind } from '../../base/errors.ts';
import { jsonOf } from '../../base/json.ts';
import type { HttpReply } from '../../cloud/http/client.ts';
import { chosenPassword, readCredentials, tokenVariable } from './credentials.ts';

const longestQuote = 400;
const problemSchema = z.record(z.string(), z.unknown());

/** A refusal is `{detail}`, or has a message for each faulty field. It has no code, so its kind is read from the text. */
export function explain(reply: HttpReply): { message: string; kind: CloudErrorKind | undefined } {
  const words = withoutSecrets(wordsOf(reply)).slice(0, longestQuote);
  const kind = reply.status >= 500 || reply.status === 401 || reply.status === 429 ? undefined : kindOf(words);
  const said = `cloudscale.ch answered ${reply.status}${words ? `: ${words.replace(/\.$/, '')}` : ''}.`;
  return { kind, message: [said, ...fixFor(reply.status, kind)].join(' ') };
}

function wordsOf(reply: HttpReply): string {
  return Object.entries(problemSchema.safeParse(jsonOf(reply.text)).data ?? {})
    .map(([field, detail]) => `${field === 'detail' ? '' : `${field}: `}${textsIn(detail).join(' ')}`)
    .join(' ');
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function withoutSecrets(words: string): string {
  const secrets = [readCredentials().token, chosenPassword()];
  return secrets.reduce<string>((text, secret) => (secret ? text.replaceAll(secret, '***') : text), words);
}

function kindOf(words: string): CloudErrorKind | undefined {
  if (/quota/i.test(words)) return 'quota';
  if (/address.*(in use|already|allocated)/i.test(words)) return 'conflict';
  return /capacity|no valid host/i.test(words) ? 'capacity' : undefined;
}

function* fixFor(status: number, kind: CloudErrorKind | undefined): Iterable<string> {
  if (kind === 'quota') yield 'Ask its support to raise the quota, or ask for fewer nodes.';
  else if (kind === 'capacity') yield 'Try again later.';
  else if (status === 401) yield `Check ${tokenVariable}: the token may have been revoked.`;
  else if (status === 403) yield `Check that the token in ${tokenVariable} may write.`;
}
