import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { identity } from './workspace.ts';

/** What Slack has for the bot, whichever way it travels. */
export interface Envelope {
  type: 'slash_commands' | 'interactive' | 'events_api';
  payload: any;
  retries: number;
  secret?: string;
  /** In seconds, as in the header. */
  timestamp?: number | string;
}

function encode({ type, payload }: Envelope) {
  if (type === 'events_api') return { contentType: 'application/json', body: JSON.stringify(payload) };
  const form = new URLSearchParams(type === 'interactive' ? { payload: JSON.stringify(payload) } : payload);
  return { contentType: 'application/x-www-form-urlencoded', body: form.toString() };
}

export async function postSigned(url: string, envelope: Envelope, signal: AbortSignal) {
  const { retries, secret = identity.signingSecret, timestamp = Math.floor(Date.now() / 1000) } = envelope;
  const { contentType, body } = encode(envelope);
  const headers = {
    'content-type': contentType,
    'x-slack-request-timestamp': String(timestamp),
    'x-slack-signature': `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`,
    ...(retries > 0 && { 'x-slack-retry-num': String(retries), 'x-slack-retry-reason': 'http_timeout' }),
  };
  // Not `fetch`, whose own cost for each new connection would be timed as the bot's.
  const [response] = await once(request(url, { method: 'POST', headers, signal }).end(body), 'response');
  const [status, text] = [response.statusCode, await readText(response)];
  if (status !== 200 || !text) return { status, ack: undefined };
  const isJson = response.headers['content-type']?.includes('json');
  return { status, ack: isJson ? JSON.parse(text) : { text } };
}
