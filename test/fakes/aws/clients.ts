import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { EC2 } from '@aws-sdk/client-ec2';
import { EFS } from '@aws-sdk/client-efs';
import { credentials, defaultRegion } from './environment.ts';

/** Clients for looking at the cloud from the side. */
export function clientsFor(endpoint: string, region = defaultRegion) {
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';
  const config = { endpoint, region, credentials, maxAttempts: 1, defaultsMode: 'standard' } as const;
  return { ec2: new EC2(config), cloudformation: new CloudFormation(config), efs: new EFS(config) };
}

export type Clients = ReturnType<typeof clientsFor>;
