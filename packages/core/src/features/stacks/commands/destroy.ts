import type { Handler } from '../../../engine/commands/command.ts';
import { offered } from '../../../engine/commands/results.ts';
import { propose } from '../../../engine/plan/propose.ts';
import { requireUnused } from '../../../engine/record-guards.ts';
import type { CommandSession } from '../../../engine/session.ts';
import type { Proposal } from '../../../engine/start.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { findStack } from '../lookup.ts';
import { planUndeploy } from '../plan/stack.ts';

export const destroy: Handler = async (session, { args: [name = ''] }) => {
  const record = findStack(session, name);
  await requireUnused(session, record);
  return offered(await proposeUndeploy(session, record));
};

export function proposeUndeploy(session: CommandSession, record: Cluster): Promise<Proposal> {
  return propose(session, record, `stack destroy ${record.name}`, planUndeploy);
}
