import { EFSClient } from '@aws-sdk/client-efs';
import type { AwsSession } from '../session.ts';
import type { AwsJob } from '../wait.ts';

export interface EfsSession extends AwsSession {
  efs: EFSClient;
}

export type EfsJob = EfsSession & AwsJob;

export function withEfs(session: AwsSession): EfsSession {
  return { ...session, efs: session.connect((config) => new EFSClient(config)) };
}
