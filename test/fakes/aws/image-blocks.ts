import { EBS } from '@aws-sdk/client-ebs';
import type { Block } from '../../../packages/core/src/cloud/disk.ts';
import { credentials, defaultRegion } from './environment.ts';

/** Every block that was written to a snapshot, read back through the EBS direct API. */
export async function readSnapshot(endpoint: string, SnapshotId: string): Promise<Block[]> {
  const ebs = new EBS({ endpoint, region: defaultRegion, credentials, maxAttempts: 1, defaultsMode: 'standard' });
  const { Blocks = [] } = await ebs.listSnapshotBlocks({ SnapshotId });
  const blocks: Block[] = [];
  for (const { BlockIndex, BlockToken } of Blocks) {
    const { BlockData } = await ebs.getSnapshotBlock({ SnapshotId, BlockIndex, BlockToken });
    blocks.push({ offset: BlockIndex! * 524_288, data: Buffer.from(await BlockData!.transformToByteArray()) });
  }
  return blocks;
}
