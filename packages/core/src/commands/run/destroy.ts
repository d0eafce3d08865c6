import { planDestroy } from '../../plan/destroy.ts';
import type { Handler } from '../command.ts';
import { findCluster } from '../lookup.ts';
import { propose } from '../propose.ts';

export const destroy: Handler = async (session, { args: [name = ''] }) => {
  const proposal = await propose(session, findCluster(session, name), `destroy ${name}`, planDestroy);
  return { kind: 'proposals', proposals: [proposal], warnings: [] };
};
