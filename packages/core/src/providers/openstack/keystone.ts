import * as z from 'zod';
import type { Clock } from '../../base/clock.ts';
import { MusterError } from '../../base/errors.ts';
import { suggest } from '../../base/suggest.ts';
import { printable } from '../../base/wording.ts';
import { isPlainUrl } from '../../cloud/endpoint.ts';
import type { Http } from '../../cloud/http/client.ts';
import type { Credentials } from './credentials.ts';

const serviceTypes = {
  compute: ['compute'],
  network: ['network'],
  image: ['image'],
  volume: ['block-storage', 'volumev3'],
};
export type Service = keyof typeof serviceTypes;

const endpointSchema = z.object({ interface: z.string(), region_id: z.string().nullish(), url: z.string() });
const tokenSchema = z.object({
  token: z.object({
    issued_at: z.coerce.date(),
    expires_at: z.coerce.date(),
    project: z.object({ id: z.string(), name: z.string() }),
    catalog: z.array(z.object({ type: z.string(), endpoints: z.array(endpointSchema) })),
  }),
});

export type Token = z.infer<typeof tokenSchema>['token'] & { id: string; renewAt: number };

/** Holds one token for all calls, and renews it before it expires. */
export class Keystone {
  readonly #http: Http;
  readonly #credentials: Credentials;
  readonly #clock: Clock;
  #token: Token | undefined;
  #coming: Promise<Token> | undefined;

  constructor(http: Http, credentials: Credentials, clock: Clock) {
    this.#http = http;
    this.#credentials = credentials;
    this.#clock = clock;
  }

  /** `refused` is a token that a service would not take. */
  async token(refused?: Token): Promise<Token> {
    const held = this.#token;
    if (held && held !== refused && this.#clock.now() < held.renewAt) return held;
    this.#coming ??= this.#signIn().finally(() => (this.#coming = undefined));
    return (this.#token = await this.#coming);
  }

  offers({ catalog }: Token, service: Service): boolean {
    const { region } = this.#credentials;
    return catalog.some(
      ({ type, endpoints }) =>
        serviceTypes[service].includes(type) &&
        endpoints.some(({ region_id }) => region === undefined || region_id === region),
    );
  }

  /** Without a region, the service must be in only one. */
  endpoint({ catalog }: Token, service: Service): { url: string; region: string } {
    const { region, interface: face } = this.#credentials;
    const offered = serviceTypes[service]
      .flatMap((type) => catalog.filter((entry) => entry.type === type))
      .flatMap(({ endpoints }) =>
        endpoints.filter((endpoint) => endpoint.interface === face && isPlainUrl(endpoint.url)),
      );
    const regions = [...new Set(offered.map(({ region_id }) => region_id ?? ''))];
    const refuse = (cause: string): MusterError =>
      new MusterError('invalid', printable(`OpenStack's catalogue ${cause}`));
    if (region === undefined && regions.length > 1)
      throw refuse(`has several regions. Choose one with the cloud's \`region\`: ${regions.join(', ')}.`);
    const found = offered.find(({ region_id }) => region === undefined || region_id === region);
    if (found) return { url: found.url.replace(/\/+$/, ''), region: found.region_id ?? '' };
    throw regions.length > 0
      ? refuse(`has no ${service} service in the region ${region}. ${suggest(region ?? '', regions)}`)
      : refuse(`has no ${service} service on the ${face} interface. Check the cloud's \`interface\`.`);
  }

  async #signIn(): Promise<Token> {
    const { authUrl, auth } = this.#credentials;
    const request = { method: 'POST', url: `${authUrl}/auth/tokens`, body: { auth }, repeatable: true } as const;
    const askedAt = this.#clock.now();
    const reply = await this.#http.send(request);
    const { token } = this.#http.read(reply, request, tokenSchema);
    const id = reply.headers['x-subject-token'];
    if (typeof id !== 'string') throw new MusterError('auth', `${authUrl} gave no token. Check the auth_url.`);
    // By its length of life, since the two clocks may differ. Nova needs it to last while it builds a server.
    return { ...token, id, renewAt: askedAt + (token.expires_at.getTime() - token.issued_at.getTime()) * 0.75 };
  }
}
