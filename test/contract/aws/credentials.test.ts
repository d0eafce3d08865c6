import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { openSession } from '../../../packages/core/src/providers/aws/session.ts';
import { openAws } from '../../../packages/core/src/providers/aws/provider.ts';
import { hastyClock } from '../providers/fixtures.ts';
import { CallFaults } from '../../support/faults.ts';
import { startFaultyServer } from '../../support/faulty-server.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { environmentFor } from '../../fakes/aws/environment.ts';
import { installMoto } from '../../fakes/aws/install-moto.ts';

/** The account is the key and token that signed. A role's key tells the role, and who assumed it. */
const sts = await startFaultyServer({
  faults: new CallFaults(),
  read({ headers, text }) {
    const params = new URLSearchParams(text);
    const key = /Credential=([^/]+)/.exec(headers.authorization ?? '')?.[1] ?? 'WEB';
    const signer = [key, headers['x-amz-security-token']].filter(Boolean).join(' ');
    return { action: params.get('Action') ?? 'metadata', role: params.get('RoleArn')?.split('/')[1], key, signer };
  },
  answer({ action, role, key, signer }) {
    const Expiration = '2999-01-01T00:00:00Z';
    if (action === 'metadata')
      return { status: 200, body: { AccessKeyId: 'CONTAINER', SecretAccessKey: 'x', Token: 't', Expiration } };
    const result = role
      ? `<Credentials><AccessKeyId>${role}BY${key}</AccessKeyId><SecretAccessKey>x</SecretAccessKey><SessionToken>t</SessionToken><Expiration>${Expiration}</Expiration></Credentials>`
      : `<Account>${signer}</Account>`;
    return { status: 200, body: `<${action}Response><${action}Result>${result}</${action}Result></${action}Response>` };
  },
  refusal: () => ({ status: 400 }),
});
const folder = scratchFolder();
after(() => {
  sts.stop();
  rmSync(folder, { recursive: true });
});

function file(name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const keys = (id: string) => `aws_access_key_id = ${id}\naws_secret_access_key = dummy`;
const role = (name: string) => `role_arn = arn:aws:iam::123456789012:role/${name}`;
const printsKeys = `credential_process = cat ${file('keys.json', '{"Version":1,"AccessKeyId":"PROCESS","SecretAccessKey":"x"}')}`;
const config = `
[default]
${keys('DEFAULT')}
[profile work]
${keys('WORK')}
s3 =
  max_concurrent_requests = 4
[profile "night shift"]
${keys('NIGHT')}
[profile   'équipe=1']
${keys('TEAM')}
[profile bare name]
${keys('BARE')}
[profile shouted]
AWS_ACCESS_KEY_ID: SHOUTED
AWS_SECRET_ACCESS_KEY: dummy
[profile both]
${keys('CONFIG')}
aws_session_token = stale
[profile process]
${keys('UNUSED')}
${printsKeys}
[profile outranked]
${printsKeys}
[profile broken]
credential_process = false
[profile "night role"]
${role('ADMIN')}
source_profile = night shift
[profile own]
${role('OWN')}
source_profile = own
${keys('SELF')}
[profile sourceless]
${role('NONE')}
${keys('UNUSED')}
[profile inherited]
${role('HEIR')}
credential_source = Environment
[profile half]
aws_access_key_id = HALF
[profile empty]
region = us-west-2
[profile "own settings"]
max_attempts = 7
`;
const credentials = `[both]\n${keys('BOTH')}\n[outranked]\n${keys('FILE')}\n[day shift]\n${keys('DAY')}\naws_security_token = old`;

const base = {
  ...environmentFor(sts.url),
  AWS_ACCESS_KEY_ID: '',
  AWS_SECRET_ACCESS_KEY: '',
  AWS_CONFIG_FILE: file('config', config),
  AWS_SHARED_CREDENTIALS_FILE: file('credentials', credentials),
  // Stands for the machine's own role, which must be no way out of a fault.
  AWS_CONTAINER_CREDENTIALS_FULL_URI: `${sts.url}/role`,
  AWS_DEFAULT_REGION: 'eu-west-1',
  PATH: process.env.PATH!,
  HOME: folder,
  no_proxy: '127.0.0.1',
};
const inEnvironment = { AWS_ACCESS_KEY_ID: 'ENV', AWS_SECRET_ACCESS_KEY: 'dummy' };
const web = { AWS_WEB_IDENTITY_TOKEN_FILE: file('token', 'a-web-token'), AWS_ROLE_ARN: role('POD').split(' ')[2] };

/** The variables, the cloud's `profile`, and the key and token that must sign. Null stands for an error. */
const cases: [env: Record<string, string>, profile: string | undefined, signer: string | null][] = [
  [{}, undefined, 'DEFAULT'],
  [inEnvironment, undefined, 'ENV'],
  [{ ...inEnvironment, AWS_PROFILE: 'work' }, undefined, 'ENV'],
  [{ ...inEnvironment, AWS_DEFAULT_PROFILE: 'work' }, undefined, 'ENV'],
  [{ ...inEnvironment, AWS_PROFILE: 'absent' }, undefined, null],
  [{ ...inEnvironment, AWS_SECURITY_TOKEN: 'old', AWS_SESSION_TOKEN: 'new' }, undefined, 'ENV old'],
  [{ ...inEnvironment, AWS_PROFILE: 'both' }, 'work', 'WORK'],
  [inEnvironment, 'default', 'DEFAULT'],
  [{ AWS_ACCESS_KEY_ID: 'ENV' }, undefined, null],
  [{ AWS_PROFILE: 'work' }, undefined, 'WORK'],
  [{ AWS_DEFAULT_PROFILE: 'night shift' }, undefined, 'NIGHT'],
  [{ AWS_DEFAULT_PROFILE: 'night shift', AWS_PROFILE: 'work' }, undefined, 'WORK'],
  [{ AWS_CONFIG_FILE: '~/config', AWS_PROFILE: 'night shift' }, undefined, 'NIGHT'],
  [{}, 'équipe=1', 'TEAM'],
  [{}, 'bare name', null],
  [{}, 'day shift', 'DAY old'],
  [{}, 'shouted', 'SHOUTED'],
  [{}, 'both', 'BOTH'],
  [{}, 'process', 'PROCESS'],
  [{}, 'outranked', 'FILE'],
  [{}, 'night role', 'ADMINBYNIGHT t'],
  [{}, 'own', 'OWNBYSELF t'],
  [inEnvironment, 'inherited', 'HEIRBYENV t'],
  [{}, 'absent', null],
  [{}, 'broken', null],
  [{}, 'half', null],
  [{}, 'sourceless', null],
  [inEnvironment, 'empty', 'CONTAINER t'],
  [web, undefined, 'PODBYWEB t'],
  [{ ...web, AWS_PROFILE: 'night role' }, undefined, 'ADMINBYNIGHT t'],
  [web, 'work', 'WORK'],
  [web, 'empty', 'CONTAINER t'],
  [{ BOTO_CONFIG: file('boto', `[Credentials]\n${keys('BOTO')}`) }, 'empty', 'BOTO'],
  [{ AWS_CREDENTIAL_FILE: file('ec2', 'AWSAccessKeyId=OLD\nAWSSecretKey=dummy\n') }, 'empty', 'OLD'],
];

function environmentOf(changes: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries({ ...base, ...changes }).filter(([, value]) => value !== ''));
}

const context = { home: '', clock: hastyClock };

function cloudWith(changes: Record<string, string>, profile?: string) {
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) delete process.env[name];
  Object.assign(process.env, environmentOf(changes));
  return { name: 'test', provider: 'aws', settings: { region: 'eu-west-1', ...(profile && { profile }) } };
}

const signerFor = async (changes: Record<string, string>, profile?: string) =>
  openAws(cloudWith(changes, profile), context).identify();

test('botocore chooses as the cases say', async () => {
  const running = promisify(execFile)(join(installMoto(), 'python'), [
    join(import.meta.dirname, '../../fakes/aws/botocore-key.py'),
  ]);
  running.child.stdin!.end(JSON.stringify(cases.map(([env, profile]) => ({ env: environmentOf(env), profile }))));
  const answers = (await running).stdout.trim().split('\n');
  assert.deepEqual(
    cases.map(([env, profile], index) => [env, profile, JSON.parse(answers[index])]),
    cases,
  );
});

test("a profile whose name has a space gives the SDK's other settings too", async () => {
  const cloud = cloudWith({ AWS_DEFAULT_PROFILE: 'own settings' });
  assert.equal(await openSession(cloud, context, 1000).sts.config.maxAttempts(), 7);
});

test('Muster chooses as the cases say', async () => {
  const chosen: unknown[] = [];
  for (const [env, profile] of cases) {
    const signer = await signerFor(env, profile).catch((error) => (error.kind === 'auth' ? null : error));
    chosen.push([env, profile, signer]);
  }
  assert.deepEqual(chosen, cases);
});

test('the built program signs with such a profile, and quotes the name of one that is missing', async (t) => {
  const config = 'clouds: {aws: {provider: aws, region: eu-west-1}}\ntemplates: {}\n';
  const env = { ...base, AWS_DEFAULT_PROFILE: 'night shift' };
  assert.match((await new Sandbox(t, config, env).run('check')).stdout, /NIGHT/);
  await assert.rejects(signerFor({}, 'late shift'), /`aws configure --profile 'late shift'`/);
});
