import type { RecoveryMetadata } from '../model/recovery-metadata.ts';
import type { Cluster } from '../model/cluster.ts';
import { packRecoveryMetadata, unpackRecoveryMetadata } from './recovery-metadata.ts';

const formatKey = 'muster-format';
const partKey = (index: number): string => `muster-blueprint-${index}`;

// With its key and an `=`, a part fits in 255 characters.
const partLength = 235;
const mostParts = 48;

/** Undefined if it is too large. */
export function recoveryTags(cluster: Cluster): Record<string, string> | undefined {
  const { Format, Blueprint: packed } = packRecoveryMetadata(cluster);
  const parts =
    Buffer.from(packed, 'base64')
      .toString('base64url')
      .match(new RegExp(`.{1,${partLength}}`, 'g')) ?? [];
  if (parts.length > mostParts) return undefined;
  return { [formatKey]: String(Format), ...Object.fromEntries(parts.map((part, index) => [partKey(index), part])) };
}

export function recoveryMetadataIn({
  name,
  tags,
}: {
  name: string;
  tags: Record<string, string>;
}): RecoveryMetadata | null {
  const packed = Array.from({ length: mostParts }, (_, index) => tags[partKey(index)] ?? '').join('');
  return unpackRecoveryMetadata(() => ({ Format: tags[formatKey], Blueprint: packed }), name);
}
