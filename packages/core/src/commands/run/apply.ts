import { requireSameLease } from '../../apply/lease.ts';
import { requireFresh } from '../../apply/start.ts';
import { MusterError } from '../../base/errors.ts';
import { requireUnchanged } from '../amend.ts';
import type { Handler } from '../command.ts';
import { requireIdle } from '../propose.ts';

export const apply: Handler = async (session, { args: [id = ''] }) => {
  const amendment = session.store.amendments.get(id);
  if (amendment && session.sees(amendment.name)) {
    requireUnchanged(session, amendment);
    return { kind: 'amendment', amendment };
  }
  const plan = session.store.plans.get(id);
  if (!plan || !session.sees(plan.cluster.name)) {
    throw new MusterError(
      'usage',
      `There is no saved plan ${id}. Add --plan to a command to save one, and give the id that it prints.`,
    );
  }
  if (plan.lease?.kind === 'extend') return { kind: 'proposals', proposals: [{ plan, resume: false }], warnings: [] };
  requireIdle(session, session.store.clusters.get(plan.cluster.name) ?? plan.cluster);
  const recent = (await requireFresh(session, plan)) ?? undefined;
  requireSameLease(session, { plan, resume: false });
  return { kind: 'proposals', proposals: [{ plan, resume: false, recent }], warnings: [] };
};
