import { DeleteKeyPairCommand, DescribeKeyPairsCommand, ImportKeyPairCommand } from '@aws-sdk/client-ec2';
import type { Cluster } from '../../model/cluster.ts';
import { awsCodeOf } from './errors.ts';
import type { Session } from './session.ts';
import { clusterTags, ownedBy, toTagList } from './tags.ts';

/** Each cluster has a key pair of its own, so that none has to ask whether another still needs it. */
export function keyPairName(cluster: Cluster): string | undefined {
  return cluster.publicKey === null ? undefined : `muster-${cluster.id}`;
}

export async function uploadKeyPair({ ec2 }: Session, cluster: Cluster): Promise<void> {
  if (cluster.publicKey === null) return;
  const command = new ImportKeyPairCommand({
    KeyName: keyPairName(cluster),
    PublicKeyMaterial: Buffer.from(cluster.publicKey),
    TagSpecifications: [{ ResourceType: 'key-pair', Tags: toTagList(clusterTags(cluster)) }],
  });
  try {
    await ec2.send(command);
  } catch (error) {
    if (awsCodeOf(error) !== 'InvalidKeyPair.Duplicate') throw error;
  }
}

export async function deleteKeyPair({ ec2 }: Session, cluster: Cluster): Promise<void> {
  const { KeyPairs = [] } = await ec2.send(new DescribeKeyPairsCommand({ Filters: ownedBy(cluster) }));
  for (const { KeyName } of KeyPairs) await ec2.send(new DeleteKeyPairCommand({ KeyName }));
}
