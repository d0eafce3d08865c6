import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { EC2 } from '@aws-sdk/client-ec2';
import { devNull } from 'node:os';

export const defaultRegion = 'eu-west-1';

const credentials = { accessKeyId: 'AKIATESTING', secretAccessKey: 'testing-secret' };

/** Clients for looking at the cloud from the side. */
export function clientsFor(endpoint: string, region = defaultRegion) {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const config = { endpoint, region, credentials, maxAttempts: 1, defaultsMode: 'standard' } as const;
  return { ec2: new EC2(config), cloudformation: new CloudFormation(config) };
}

export type Clients = ReturnType<typeof clientsFor>;

/** Laid over `process.env`, this leaves the SDK no way to the user's own credentials or to any other endpoint. */
export function environmentFor(endpoint: string): Record<string, string> {
  const inherited = Object.keys(process.env).filter(
    (name) => name.startsWith('AWS_') && !name.startsWith('AWS_SDK_JS_'),
  );
  return {
    ...Object.fromEntries(inherited.map((name) => [name, ''])),
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
    AWS_ENDPOINT_URL: endpoint,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
  };
}
