import { randomUUID } from 'node:crypto';
import { ok, refuse, type Call, type Reply } from './wire.ts';
import { tenant } from './world.ts';

export const principal = { id: 'c11e0000-0000-4000-8000-000000000000', secret: 'testing-secret' };

const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');
const denial = (status: number, error: string, description: string): Reply => ({
  status,
  body: { error, error_description: description },
});

/** Microsoft Entra, for one service principal with a secret. */
export class Identity {
  readonly #tokens = new Map<string, { aud: string; exp: number }>();

  static actionOf(path: string): string | undefined {
    if (path.endsWith('/v2.0/.well-known/openid-configuration')) return 'OpenIdConfiguration';
    return path.endsWith('/oauth2/v2.0/token') ? 'Token' : undefined;
  }

  answer({ action, path, url, body }: Call, seconds: number): Reply {
    if (path.split('/')[1] !== tenant) return denial(400, 'invalid_tenant', 'AADSTS90002: Tenant not found.');
    const base = `${url.origin}/${tenant}`;
    if (action === 'OpenIdConfiguration')
      return ok({
        issuer: `${base}/v2.0`,
        authorization_endpoint: `${base}/oauth2/v2.0/authorize`,
        token_endpoint: `${base}/oauth2/v2.0/token`,
        jwks_uri: `${base}/discovery/v2.0/keys`,
      });
    if (body.grant_type !== 'client_credentials' || body.client_id !== principal.id)
      return denial(400, 'unauthorized_client', 'AADSTS700016: The application was not found.');
    if (body.client_secret !== principal.secret)
      return denial(401, 'invalid_client', 'AADSTS7000215: Invalid client secret provided.');
    const aud = /(\S+?)\/+\.default/.exec(body.scope)?.[1];
    if (!aud) return denial(400, 'invalid_scope', 'AADSTS1002012: The scope must end in /.default.');
    const claims = { aud, exp: Math.floor(Date.now() / 1000) + seconds, tid: tenant, appid: principal.id };
    const token = `${encode({ typ: 'JWT', alg: 'none' })}.${encode(claims)}.${randomUUID()}`;
    this.#tokens.set(token, claims);
    return ok({ token_type: 'Bearer', expires_in: seconds, ext_expires_in: seconds, access_token: token });
  }

  check({ headers, url }: Call): void {
    const token = /^Bearer (.+)/.exec(headers.authorization ?? '')?.[1];
    if (!token) refuse(401, 'AuthenticationFailed', "The 'Authorization' header is missing.");
    const { aud, exp } = this.#tokens.get(token) ?? refuse(401, 'InvalidAuthenticationToken', 'The token is invalid.');
    if (aud !== url.origin) refuse(401, 'InvalidAuthenticationTokenAudience', `The token is for '${aud}'.`);
    if (exp * 1000 <= Date.now()) refuse(401, 'ExpiredAuthenticationToken', 'The access token has expired.');
  }
}
