import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import pLimit from 'p-limit';
import * as z from 'zod';
import { codeOf, type ErrorKind, messageOf, MusterError } from '../base/errors.ts';
import { jsonOf } from '../base/json.ts';
import { printable } from '../base/wording.ts';
import type { Surroundings } from './contract.ts';
import { findTarget, type KubernetesDrain, type Target } from './kubernetes-config.ts';
import { signIn } from './kubernetes-credentials.ts';

// The client's generated API would add megabytes to the bundle for five calls, so it only supplies the credentials.

const timeoutSeconds = 20;
const mostInFlight = 16;
const pageSize = 500;
const mostTries = 3;

const statusSchema = z.object({
  message: z.string().default(''),
  details: z.object({ causes: z.array(z.object({ reason: z.string(), message: z.string() })).optional() }).optional(),
});

export interface Reply {
  code: number;
  body: unknown;
  message: string;
  causes: { reason: string; message: string }[];
}

interface Call {
  method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  path: string;
  /** Completes "refused to". */
  purpose: string;
  body?: object;
  /** The refusals that the caller makes sense of. */
  expects?: (reply: Reply) => boolean;
}

interface Link {
  target: Target;
  options: RequestOptions;
}

export class KubernetesApi {
  readonly #drain: KubernetesDrain;
  readonly #surroundings: Surroundings;
  readonly #inFlight = pLimit(mostInFlight);
  #link: Promise<Link> | undefined;
  description = '';

  constructor(drain: KubernetesDrain, surroundings: Surroundings) {
    this.#drain = drain;
    this.#surroundings = surroundings;
  }

  async list<T>(kind: 'nodes' | 'pods', item: z.ZodType<T>, fieldSelector = ''): Promise<T[]> {
    const pageSchema = z.object({ items: z.array(item), metadata: z.object({ continue: z.string().default('') }) });
    const items: T[] = [];
    let next = '';
    do {
      const query = new URLSearchParams({ limit: String(pageSize), fieldSelector, continue: next });
      const { body } = await this.call({ method: 'GET', path: `${kind}?${query.toString()}`, purpose: `list ${kind}` });
      const page = pageSchema.safeParse(body).data;
      if (!page) throw this.#error('unavailable', `did not answer with a list of ${kind}`);
      items.push(...page.items);
      next = page.metadata.continue;
    } while (next);
    return items;
  }

  /** Every call that Muster makes is safe to repeat. */
  call(call: Call): Promise<Reply> {
    const { clock, signal } = this.#surroundings;
    return this.#inFlight(async () => {
      for (let tries = 1; ; await clock.sleep(250 * tries++, signal)) {
        const link = (this.#link ??= this.#connect());
        // The next try starts afresh, since a token expires and a tunnel can close.
        const drop = (): void => {
          if (this.#link === link) this.#link = undefined;
        };
        let reply: Reply;
        try {
          reply = await send(await link, call, signal);
        } catch (error) {
          drop();
          signal.throwIfAborted();
          if (error instanceof MusterError) throw error;
          if (codeOf(error) === 'ECONNRESET' && tries < mostTries) continue;
          const cause =
            codeOf(error) === 'ABORT_ERR' ? `for ${timeoutSeconds} s` : `(${messageOf(error) || codeOf(error)})`;
          throw this.#error('unavailable', `did not answer ${cause}`);
        }
        const { code, message } = reply;
        if (code < 300 || call.expects?.(reply)) return reply;
        if (code === 401) drop();
        const busy = code === 429 || code >= 500;
        if ((busy || code === 401) && tries < mostTries) continue;
        if (code === 401) throw this.#error('auth', 'did not accept the credentials');
        const kind = busy ? 'unavailable' : code === 403 ? 'auth' : 'invalid';
        throw this.#error(kind, `refused to ${call.purpose} (${code}${message && `: ${message}`})`);
      }
    });
  }

  async #connect(): Promise<Link> {
    const target = await findTarget(this.#drain, this.#surroundings);
    this.description = target.description;
    const options = await signIn(target, this.#surroundings.signal);
    // The client's agent would shake hands anew for each call.
    if (!target.cluster.proxyUrl && isSecure(target)) options.agent = new https.Agent({ keepAlive: true });
    return { target, options };
  }

  #error(kind: ErrorKind, what: string): MusterError {
    return new MusterError(kind, printable(`The API server ${this.description} ${what}.`));
  }
}

function isSecure({ cluster }: Target): boolean {
  return new URL(cluster.server).protocol === 'https:';
}

async function send({ target, options }: Link, { method, path, body }: Call, outer: AbortSignal): Promise<Reply> {
  const signal = AbortSignal.any([outer, AbortSignal.timeout(timeoutSeconds * 1000)]);
  const payload = body ? JSON.stringify(body) : '';
  const headers = {
    ...Object.fromEntries(Object.entries(options.headers ?? {})),
    Accept: 'application/json',
    'Accept-Encoding': 'gzip',
    'Content-Length': Buffer.byteLength(payload),
    'Content-Type': method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
    'User-Agent': 'muster',
  };
  const url = `${target.cluster.server.replace(/\/+$/, '')}/api/v1/${path}`;
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    (isSecure(target) ? https : http)
      .request(url, { ...options, method, headers, signal }, resolve)
      .on('error', reject)
      .end(payload);
  });
  const bytes = await buffer(response);
  const answer = jsonOf(String(response.headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes));
  const status = statusSchema.safeParse(answer).data;
  return {
    code: response.statusCode ?? 500,
    body: answer,
    message: status?.message.slice(0, 300).replace(/\.$/, '') ?? '',
    causes: status?.details?.causes ?? [],
  };
}
