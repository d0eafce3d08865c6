import { MusterError } from '../../../base/errors.ts';
import type { Input } from '../../../engine/commands/command.ts';
import { lineOf } from '../../../engine/commands/line.ts';
import { findCluster } from '../../../engine/commands/lookup.ts';
import { propose, toProposal } from '../../../engine/plan/propose.ts';
import type { CommandSession } from '../../../engine/session.ts';
import type { Proposal } from '../../../engine/start.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { type Node, nodesOf } from '../../../model/node.ts';
import type { Draft } from '../../../model/plan.ts';
import { recordOf } from '../../../model/unmanaged-cluster.ts';
import type { Backup, Volume } from '../../../model/volume.ts';
import type { Found } from '../survey.ts';

/** Plans under the lock of the thing's cluster. What has outlived its cluster is changed under that name, with no record. */
export async function proposeFor(
  session: CommandSession,
  { item, standing, cluster: name, cloud, account }: Found<Volume | Backup>,
  command: string,
  planner: (cluster: Cluster, nodes: Node[]) => Draft | Promise<Draft>,
): Promise<Proposal> {
  if (standing === 'own')
    return propose(session, findCluster(session, name), command, ({ cluster, inventory }) =>
      planner(cluster, nodesOf(cluster, inventory.machines)),
    );
  if (standing === 'foreign')
    throw new MusterError(
      'refused',
      `${name}/${item.name} belongs to a cluster that is not in this store. Run \`muster adopt ${item.clusterId} --cloud ${cloud.name}\` first.`,
    );
  const former = recordOf({ id: item.clusterId, name, machines: [], networks: [] }, cloud, account, null);
  const draft = await planner({ ...former, ...('shared' in item && item.shared && { hasFilesystems: true }) }, []);
  return toProposal({ ...draft, recordless: true }, command, null);
}

const flags = [
  'size',
  'type',
  'read-only',
  'name',
  'description',
  'tag',
  'untag',
  'device',
  'node',
  'restore',
  'from-backup',
  'backup',
  'force',
];

export function volumeLine(command: string, input: Input): string {
  return lineOf(command, input, flags);
}
