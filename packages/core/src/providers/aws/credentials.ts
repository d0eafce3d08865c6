import type { STSClientConfig } from '@aws-sdk/client-sts';
import { MusterError } from '../../base/errors.ts';
import type { CloudSecret } from '../../model/secrets.ts';
import { aboutProfile } from './errors.ts';
import { loadProfiles, type Profile, readOrEmpty, readSections } from './profiles.ts';
import { type CloudSettings, profileNameOf } from './settings.ts';

type Credentials = NonNullable<STSClientConfig['credentials']>;
type Logger = STSClientConfig['logger'];

/**
 * The profile and the credentials that version 2 of the AWS CLI would choose. The cloud's `profile` is its `--profile`.
 * The SDK's own choice differs, and so may be another account.
 */
export function chooseCredentials(
  settings: CloudSettings,
  secret: CloudSecret | undefined,
  logger: Logger,
): { profile: string; credentials: Credentials } {
  const named = profileNameOf(settings);
  const profile = named ?? 'default';
  const found = loadProfiles().get(profile);
  if (secret?.id !== undefined)
    return { profile, credentials: { accessKeyId: secret.id, secretAccessKey: secret.secret } };

  const env = settings.profile === undefined ? { ...process.env } : {};
  let chosen: Credentials | undefined;
  return {
    profile,
    async credentials(properties) {
      if (named !== undefined && !found) throw new MusterError('auth', aboutProfile(named));
      chosen ??= fromEnvironment(env) ?? (await fromProfile(found, env, { profile, logger }));
      return typeof chosen === 'function' ? chosen(properties) : chosen;
    },
  };
}

function fromEnvironment(env: NodeJS.ProcessEnv): Credentials | undefined {
  const sessionToken = env.AWS_SECURITY_TOKEN || env.AWS_SESSION_TOKEN || undefined;
  const keys = keyPair('the environment', env.AWS_ACCESS_KEY_ID, env.AWS_SECRET_ACCESS_KEY);
  return keys && { ...keys, sessionToken };
}

/** A source that is set up and fails is an error. The SDK's chain would go on to the machine's own role. */
async function fromProfile(
  found: Profile | undefined,
  env: NodeJS.ProcessEnv,
  init: { profile: string; logger: Logger },
): Promise<Credentials> {
  const { values = {}, source } = found ?? {};
  const assumesRole = 'role_arn' in values && source !== 'webIdentity';
  if (assumesRole && 'source_profile' in values === 'credential_source' in values)
    throw new MusterError(
      'auth',
      `The AWS profile ${init.profile} has a role_arn. Give it either a source_profile or a credential_source.`,
    );
  const webIdentityTokenFile = env.AWS_WEB_IDENTITY_TOKEN_FILE || values['web_identity_token_file'];
  if (webIdentityTokenFile && !assumesRole) {
    const { fromTokenFile } = await import('@aws-sdk/credential-provider-web-identity');
    return fromTokenFile({
      logger: init.logger,
      webIdentityTokenFile,
      roleArn: env.AWS_ROLE_ARN || (values['role_arn'] ?? ''),
      roleSessionName: env.AWS_ROLE_SESSION_NAME || (values['role_session_name'] ?? 'muster'),
    });
  }
  if (assumesRole || source) return (await import('@aws-sdk/credential-provider-ini')).fromIni(init);
  // With a profile and no token file, all that is left of the SDK's chain is a container's role, and the machine's.
  return (
    fromOlderFiles() ??
    (await import('@aws-sdk/credential-provider-node')).defaultProvider({ ...init, webIdentityTokenFile: '' })
  );
}

/** Those of EC2's first tools, and of boto 2. */
function fromOlderFiles(): Credentials | undefined {
  const { AWS_CREDENTIAL_FILE: file, BOTO_CONFIG: boto } = process.env;
  const text = file ? readOrEmpty(file) : '';
  const valueOf = (key: string): string | undefined => new RegExp(`^\\s*${key}\\s*=(.*)`, 'm').exec(text)?.[1]?.trim();
  let keys = keyPair('AWS_CREDENTIAL_FILE', valueOf('AWSAccessKeyId'), valueOf('AWSSecretKey'));
  for (const path of boto ? [boto] : ['/etc/boto.cfg', '~/.boto']) {
    const section = readSections(path).get('Credentials');
    keys ??= keyPair(path, section?.['aws_access_key_id'], section?.['aws_secret_access_key']);
  }
  return keys;
}

function keyPair(
  place: string,
  accessKeyId: string | undefined,
  secretAccessKey: string | undefined,
): { accessKeyId: string; secretAccessKey: string } | undefined {
  if (!accessKeyId) return undefined;
  if (secretAccessKey) return { accessKeyId, secretAccessKey };
  throw new MusterError('auth', `There is an AWS access key in ${place}, and no secret for it. Set both, or neither.`);
}
