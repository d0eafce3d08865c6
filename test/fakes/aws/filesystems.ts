import { paginateDescribeFileSystems } from '@aws-sdk/client-efs';
import type { Clients } from './clients.ts';

/** The EFS file systems, whoever made them. */
export async function heldFilesystems({ efs }: Pick<Clients, 'efs'>): Promise<{ id: string; mountTargets: number }[]> {
  const held: { id: string; mountTargets: number }[] = [];
  for await (const { FileSystems = [] } of paginateDescribeFileSystems({ client: efs }, {}))
    held.push(...FileSystems.map((it) => ({ id: it.FileSystemId!, mountTargets: it.NumberOfMountTargets! })));
  return held;
}
