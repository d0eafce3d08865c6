import { GetConsoleOutputCommand } from '@aws-sdk/client-ec2';
import { keysOnConsole } from '../../cloud/console-keys.ts';
import { awsCodeOf } from './errors.ts';
import type { AwsSession } from './session.ts';

export async function hostKeys({ ec2 }: AwsSession, InstanceId: string): Promise<string[]> {
  // Without `Latest` the output is minutes old, but only Nitro instances take it.
  const { Output = '' } = await ec2
    .send(new GetConsoleOutputCommand({ InstanceId, Latest: true }))
    .catch((error: unknown) => {
      if (awsCodeOf(error) !== 'UnsupportedOperation') throw error;
      return ec2.send(new GetConsoleOutputCommand({ InstanceId }));
    });
  return keysOnConsole(Buffer.from(Output, 'base64').toString());
}
