import type { Cluster } from '../../model/cluster.ts';
import { planDestroy } from '../../plan/destroy.ts';
import { planUndeploy } from '../../plan/stack.ts';
import type { Session } from '../../session.ts';
import { requireUnused } from '../../stacks/uses.ts';
import type { Handler, Result } from '../command.ts';
import { findRecord, findStack } from '../lookup.ts';
import { propose } from '../propose.ts';

export const destroy: Handler = (session, { args: [name = ''] }) => end(session, findRecord(session, name));

export const destroyStack: Handler = (session, { args: [name = ''] }) => end(session, findStack(session, name));

async function end(session: Session, record: Cluster): Promise<Result> {
  requireUnused(session, record);
  const proposal = record.stack
    ? propose(session, record, `stack destroy ${record.name}`, planUndeploy)
    : propose(session, record, `destroy ${record.name}`, planDestroy);
  return { kind: 'proposals', proposals: [await proposal], warnings: [] };
}
