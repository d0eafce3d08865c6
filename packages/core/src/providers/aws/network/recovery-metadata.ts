import * as z from 'zod';
import { packRecoveryMetadata, unpackRecoveryMetadata } from '../../../cloud/recovery-metadata.ts';
import type { RecoveryMetadata } from '../../../model/recovery-metadata.ts';
import type { Cluster } from '../../../model/cluster.ts';

/** CloudFormation's limit on a template that is sent in the call. */
const mostTemplateBytes = 51_200;

const templateSchema = z.object({ Metadata: z.object({ Muster: z.unknown() }) });

/** A stack's template as JSON, with the recovery metadata in its metadata. If it would not fit, it is left out, so that the network can still be created. */
export function withRecoveryMetadata(template: object, cluster: Cluster): string {
  const body = JSON.stringify({ ...template, Metadata: { Muster: packRecoveryMetadata(cluster) } });
  return Buffer.byteLength(body) <= mostTemplateBytes ? body : JSON.stringify(template);
}

/** Null if the template holds none that can be read, as after someone has replaced it. */
export function recoveryMetadataIn(body: string, stackId: string): RecoveryMetadata | null {
  return unpackRecoveryMetadata(() => templateSchema.parse(JSON.parse(body)).Metadata.Muster, `The stack ${stackId}`);
}
