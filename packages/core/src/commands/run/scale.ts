import { parseCounts } from '../../plan/counts.ts';
import { planScale } from '../../plan/scale.ts';
import type { Handler } from '../command.ts';
import { requireLaunchable } from '../launchable.ts';
import { findCluster } from '../lookup.ts';
import { propose } from '../propose.ts';

export const scale: Handler = async (session, { args }) => {
  const [name = '', ...counts] = args;
  const requests = parseCounts(counts);
  const proposal = await propose(session, findCluster(session, name), `scale ${args.join(' ')}`, (facts) =>
    requireLaunchable(planScale(facts, requests)),
  );
  return { kind: 'proposals', proposals: [proposal], warnings: [] };
};
