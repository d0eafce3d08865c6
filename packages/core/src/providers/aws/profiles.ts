import { homedir } from 'node:os';
import { join } from 'node:path';
import { externalDataInterceptor } from '@smithy/core/config';
import { split } from 'shlex';
import { readSettingsFile } from '../../base/text-file.ts';
import { parseIni } from '../../cloud/config/ini.ts';

// The SDK reads the AWS CLI's files otherwise than the CLI does. It drops a section whose name has a space, minds the case
// of keys, and ranks a profile's sources of credentials in another order. So they are read here, and handed to it.

type ProfileSection = Partial<Record<string, string>>;

/** Where a profile's credentials come from, unless it assumes a role. */
type CredentialSource = 'webIdentity' | 'sso' | 'keys' | 'login' | 'process';

export interface Profile {
  /** With the keys of no other source than `source`. */
  values: ProfileSection;
  source: CredentialSource | undefined;
}

const keysOf: Record<CredentialSource, RegExp> = {
  webIdentity: /^web_identity_token_file$/,
  sso: /^sso_/,
  keys: /^aws_(access_key_id|secret_access_key|session_token|security_token)$/,
  login: /^login_session$/,
  process: /^credential_process$/,
};

/** Unlike `withHome`, it normalises the path as the SDK does, which finds intercepted files by their exact paths. */
function expandHome(path: string): string {
  return path.startsWith('~/') ? join(homedir(), path.slice(2)) : path;
}

/** A file that cannot be read counts as empty. */
export function readOrEmpty(path: string): string {
  try {
    return readSettingsFile(expandHome(path), (reason) => new Error(reason));
  } catch {
    return '';
  }
}

export function readSections(file: string): Map<string, ProfileSection> {
  const { defaults, sections } = parseIni([{ file, text: readOrEmpty(file) }]);
  return new Map(
    [...sections].map(([name, { entries }]) => [
      name,
      Object.fromEntries([...defaults.entries, ...entries].map(([key, { raw }]) => [key.toLowerCase(), raw])),
    ]),
  );
}

/** Those with a header such as `[profile "night shift"]`, which is split as a shell would. */
function sectionsOfKind(kind: string, sections: Map<string, ProfileSection>): Map<string, ProfileSection> {
  const nameIn = (header: string): string | undefined => {
    if (kind === 'profile' && header === 'default') return header;
    try {
      const words = header.startsWith(kind) ? split(header) : [];
      return words.length === 2 ? words[1] : undefined;
    } catch {
      return undefined;
    }
  };
  return new Map(
    [...sections].flatMap(([header, section]): [string, ProfileSection][] => {
      const name = nameIn(header);
      return name === undefined ? [] : [[name, section]];
    }),
  );
}

function sourceOf(merged: ProfileSection, credentials: ProfileSection): CredentialSource | undefined {
  if ('web_identity_token_file' in merged) return 'webIdentity';
  if ('sso_account_id' in merged || 'sso_role_name' in merged) return 'sso';
  if ('aws_access_key_id' in credentials) return 'keys';
  if ('login_session' in merged) return 'login';
  if ('credential_process' in merged) return 'process';
  return 'aws_access_key_id' in merged ? 'keys' : undefined;
}

function profileOf(config: ProfileSection = {}, credentials: ProfileSection = {}): Profile {
  const merged = { ...config, ...credentials };
  const source = sourceOf(merged, credentials);
  const isOfSource = (key: string): boolean => Object.values(keysOf).some((keys) => keys.test(key));
  const values = Object.fromEntries(
    Object.entries(merged).filter(([key]) => !isOfSource(key) || (source && keysOf[source].test(key))),
  );
  if (source !== 'keys') return { values, source };
  // A key is never paired with the other file's secret or token.
  const file = 'aws_access_key_id' in credentials ? credentials : config;
  const { aws_secret_access_key, aws_security_token, aws_session_token } = file;
  return {
    values: { ...values, aws_secret_access_key, aws_session_token: aws_security_token ?? aws_session_token },
    source,
  };
}

/** `[KIND.NAME]` is the SDK's own key for a section, and the only header in which it takes any name. */
function writeSection(kind: string, name: string, section: ProfileSection): string {
  const lines = Object.entries(section).flatMap(([key, value]) =>
    value === undefined ? [] : `${key} = ${value.replaceAll('\n', '\n  ')}`,
  );
  return [`[${kind}.${name}]`, ...lines].join('\n');
}

/** Reads the config and credentials files as the AWS CLI does, and has the SDK see the same from now on. */
export function loadProfiles(): Map<string, Profile> {
  const configFile = process.env.AWS_CONFIG_FILE || join(homedir(), '.aws', 'config');
  const credentialsFile = process.env.AWS_SHARED_CREDENTIALS_FILE || join(homedir(), '.aws', 'credentials');
  const [config, credentials] = [readSections(configFile), readSections(credentialsFile)];
  const configured = sectionsOfKind('profile', config);
  const names = new Set([...configured.keys(), ...credentials.keys()]);
  const profiles = new Map([...names].map((name) => [name, profileOf(configured.get(name), credentials.get(name))]));

  const text = [
    ...[...profiles].map(([name, { values }]) => writeSection('profile', name, values)),
    ...['sso-session', 'services'].flatMap((kind) =>
      [...sectionsOfKind(kind, config)].map(([name, section]) => writeSection(kind, name, section)),
    ),
  ].join('\n');
  externalDataInterceptor.interceptFile(expandHome(credentialsFile), '');
  for (const path of [configFile, expandHome(configFile)]) externalDataInterceptor.interceptFile(path, text);
  return profiles;
}
