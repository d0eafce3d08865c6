import type { Cluster } from '../../model/cluster.ts';
import { planDestroy } from '../../plan/destroy.ts';
import { planUndeploy } from '../../plan/stack.ts';
import type { Session } from '../../session.ts';
import { requireUnused } from '../../stacks/uses.ts';
import type { Handler, Input, Result } from '../command.ts';
import { findRecord, findStack } from '../lookup.ts';
import { propose, proposeWithCare } from '../propose.ts';
import { careOf } from '../ready.ts';

export const destroy: Handler = (session, { args: [name = ''], switches }) =>
  end(session, findRecord(session, name), switches);

export const destroyStack: Handler = (session, { args: [name = ''], switches }) =>
  end(session, findStack(session, name), switches);

async function end(session: Session, record: Cluster, switches: Input['switches']): Promise<Result> {
  requireUnused(session, record);
  const proposal = record.stack
    ? propose(session, record, `stack destroy ${record.name}`, planUndeploy)
    : proposeWithCare(session, record, `destroy ${record.name}`, careOf(switches, false), (facts) => {
        const draft = planDestroy(facts);
        return { ...draft, cluster: { ...draft.cluster, destroying: true } };
      });
  return { kind: 'proposals', proposals: [await proposal], warnings: [] };
}
