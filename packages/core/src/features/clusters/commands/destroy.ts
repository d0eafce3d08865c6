import type { Handler, Input, Result } from '../../../engine/commands/command.ts';
import { findRecord, findStack } from '../../../engine/commands/lookup.ts';
import { planOptionsOf } from '../../../engine/plan/extend.ts';
import { propose, proposeExtended } from '../../../engine/plan/propose.ts';
import type { Session } from '../../../engine/session.ts';
import type { Cluster } from '../../../model/cluster.ts';
import { planUndeploy } from '../../stacks/plan/stack.ts';
import { requireUnused } from '../../stacks/uses.ts';
import { planDestroy } from '../plan/destroy.ts';

export const destroy: Handler = (session, { args: [name = ''], switches }) =>
  end(session, findRecord(session, name), switches);

export const destroyStack: Handler = (session, { args: [name = ''], switches }) =>
  end(session, findStack(session, name), switches);

async function end(session: Session, record: Cluster, switches: Input['switches']): Promise<Result> {
  requireUnused(session, record);
  const proposal = record.stack
    ? propose(session, record, `stack destroy ${record.name}`, planUndeploy)
    : proposeExtended(session, record, `destroy ${record.name}`, planOptionsOf(switches, false), (facts) => {
        const draft = planDestroy(facts);
        return { ...draft, cluster: { ...draft.cluster, destroying: true } };
      });
  return { kind: 'proposals', proposals: [await proposal], warnings: [] };
}
