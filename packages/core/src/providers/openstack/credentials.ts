import { MusterError } from '../../base/errors.ts';
import { withHome } from '../../base/tilde.ts';
import { isPlainUrl } from '../../cloud/endpoint.ts';
import type { HttpSettings } from '../../cloud/http/client.ts';
import { type OsOptions, readNamedCloud } from './clouds-file.ts';
import type { CloudSettings } from './settings.ts';

export interface Credentials {
  /** Ends in `/v3`. */
  authUrl: string;
  /** The body of a request for a token. */
  auth: object;
  /** The password or secret in `auth`, to be kept out of messages. */
  secret: string;
  region: string | undefined;
  interface: string;
  tls: NonNullable<HttpSettings['tls']>;
}

/** The one place where secrets are read. The cloud's own keys and password go before clouds.yaml or, without it, `OS_*`. */
export function readCredentials(
  settings: CloudSettings,
  env: NodeJS.ProcessEnv = process.env,
  configured?: string,
): Credentials {
  const isSpelledOut = settings.auth_url !== undefined || configured !== undefined;
  const name = settings.cloud ?? (isSpelledOut ? undefined : env.OS_CLOUD || undefined);
  const filed = name === undefined ? undefined : readNamedCloud(name, env);
  const exported = optionsIn(env);
  const url = settings.auth_url ?? (filed ?? exported).auth_url?.trim();
  // A password that was exported for one cloud is never sent to another.
  const isForAnother = url !== undefined && v3(exported.auth_url ?? url) !== v3(url);
  const usable = isForAnother ? {} : exported;
  const { password, application_credential_secret } = usable;
  const options: OsOptions = {
    ...withSettings(filed ? { password, application_credential_secret, ...filed } : usable, settings),
    ...(configured !== undefined && { auth_type: 'password', password: configured }),
  };

  const lack = (key: string): MusterError => {
    const variable = `OS_${key.toUpperCase()}`;
    const fix = filed
      ? `Add it to ${name} in clouds.yaml or secure.yaml.`
      : `Set ${variable}, or name an entry of clouds.yaml with the key \`cloud\`.`;
    const why = isForAnother ? ' The OS_* variables were not used, as OS_AUTH_URL names another cloud.' : '';
    return new MusterError('auth', `The OpenStack credentials have no ${key}. ${fix}${why}`);
  };
  if (url === undefined) throw lack('auth_url');
  if (!isPlainUrl(url))
    throw new MusterError(
      'auth',
      "OpenStack's auth_url is not a plain URL. Write it like https://example.org:5000/v3.",
    );
  const file = (path: string | undefined): string | undefined => path && withHome(path);
  return {
    authUrl: v3(url),
    ...proofOf(options, lack),
    region: options.region_name,
    interface: (options.interface ?? options.endpoint_type ?? 'public').replace(/URL$/, ''),
    tls: { ca: file(options.cacert), cert: file(options.cert), key: file(options.key) },
  };
}

function v3(url: string): string {
  return `${url.trim().replace(/(\/v3|\/v2\.0)?\/*$/, '')}/v3`;
}

function optionsIn(env: NodeJS.ProcessEnv): OsOptions {
  const ours = Object.entries(env).filter(([name, value]) => name.startsWith('OS_') && value);
  return Object.fromEntries(ours.map(([name, value]) => [name.slice(3).toLowerCase(), value]));
}

/** A name among the settings also overrules an id from elsewhere. */
function withSettings(options: OsOptions, settings: CloudSettings): OsOptions {
  const { region, ca_file, project, project_id, user, user_domain, project_domain } = settings;
  return {
    ...options,
    ...(region && { region_name: region }),
    ...(settings.interface && { interface: settings.interface }),
    ...(ca_file && { cacert: ca_file }),
    ...((project ?? project_id) && { project_name: project, project_id, tenant_id: undefined, tenant_name: undefined }),
    ...(user && { username: user, user_id: undefined }),
    ...(user_domain && { user_domain_name: user_domain, user_domain_id: undefined }),
    ...(project_domain && { project_domain_name: project_domain, project_domain_id: undefined }),
  };
}

function proofOf(options: OsOptions, lack: (key: string) => MusterError): Pick<Credentials, 'auth' | 'secret'> {
  const need = (key: string): string => {
    const value = options[key];
    if (value === undefined) throw lack(key);
    return value;
  };
  const domain = (of: string): object => {
    const id = options[`${of}_domain_id`];
    const name = options[`${of}_domain_name`] ?? (id ? undefined : options.domain_name);
    return id || !name ? { id: id ?? options.domain_id ?? options.default_domain ?? 'default' } : { name };
  };
  const user = (): object =>
    options.user_id ? { id: options.user_id } : { name: need('username'), domain: domain('user') };
  const { application_credential_id: id, application_credential_name: name } = options;
  const type = options.auth_type?.replace(/^v3/, '') ?? ((id ?? name) ? 'applicationcredential' : 'password');

  if (type === 'applicationcredential') {
    const secret = need('application_credential_secret');
    const which = id || !name ? { id: need('application_credential_id') } : { name, user: user() };
    const identity = { methods: ['application_credential'], application_credential: { ...which, secret } };
    return { secret, auth: { identity } };
  }
  if (type !== 'password')
    throw new MusterError(
      'auth',
      `Muster cannot sign in by ${options.auth_type}. Use an application credential or a password.`,
    );
  const secret = need('password');
  const projectId = options.project_id ?? options.tenant_id;
  const project = projectId
    ? { id: projectId }
    : { name: options.project_name ?? options.tenant_name ?? need('project_name'), domain: domain('project') };
  const identity = { methods: ['password'], password: { user: { ...user(), password: secret } } };
  return { secret, auth: { identity, scope: { project } } };
}
