import { gunzipSync, gzipSync } from 'node:zlib';
import * as z from 'zod';
import { MusterError } from '../base/errors.ts';
import { type RecoveryMetadata, recoveryMetadataOf, recoveryMetadataSchema } from '../model/recovery-metadata.ts';
import type { Cluster } from '../model/cluster.ts';

const format = 1;
const mostUnpackedBytes = 16 * 2 ** 20;

// These two keys are stored in CloudFormation templates and ARM deployments, so they must not be renamed.
const packetSchema = z.object({ Format: z.coerce.number(), Blueprint: z.unknown() });

/** Gzipped and in base64, so that it is small and no template language reads it as code. */
export function packRecoveryMetadata(cluster: Cluster): { Format: number; Blueprint: string } {
  return { Format: format, Blueprint: gzipSync(JSON.stringify(recoveryMetadataOf(cluster))).toString('base64') };
}

/** Null if `find` throws or gives nothing that can be read. `holder` names where it was kept, as a sentence's subject. */
export function unpackRecoveryMetadata(find: () => unknown, holder: string): RecoveryMetadata | null {
  try {
    const { Format, Blueprint: packed } = packetSchema.parse(find());
    if (Format > format) throw new MusterError('refused', `${holder} was made by a later release. Upgrade Muster.`);
    const json = gunzipSync(Buffer.from(z.string().parse(packed), 'base64'), { maxOutputLength: mostUnpackedBytes });
    return recoveryMetadataSchema.parse(JSON.parse(json.toString()));
  } catch (error) {
    if (error instanceof MusterError) throw error;
    return null;
  }
}
