import { requireResumable } from '../../apply/start.ts';
import { MusterError } from '../../model/errors.ts';
import type { Handler } from '../command.ts';
import { findOperation } from '../lookup.ts';
import { requireIdle } from '../propose.ts';

export const resume: Handler = async (session, { args: [id = ''] }) => {
  const operation = findOperation(session, id);
  const plan = session.store.plans.get(id);
  if (!plan)
    throw new MusterError('store', `The plan of operation ${id} is gone. Run \`muster ${operation.command}\` again.`);
  if (operation.state === 'succeeded') {
    const done = { ...plan, stages: [], changes: [], notes: [], result: `Operation ${id} has succeeded already.` };
    return { kind: 'proposals', proposals: [{ plan: done, resume: true }], warnings: [] };
  }
  requireIdle(session, session.store.clusters.get(operation.cluster) ?? plan.cluster);
  requireResumable(session, plan);
  return { kind: 'proposals', proposals: [{ plan, resume: true }], warnings: [] };
};
