import { parseCounts } from '../../plan/counts.ts';
import { planScale } from '../../plan/scale.ts';
import type { Handler } from '../command.ts';
import { requireLaunchable } from '../launchable.ts';
import { findCluster } from '../lookup.ts';
import { proposeWithCare } from '../propose.ts';
import { careOf } from '../ready.ts';

export const scale: Handler = async (session, { args, switches }) => {
  const [name = '', ...counts] = args;
  const requests = parseCounts(counts);
  const proposal = await proposeWithCare(
    session,
    findCluster(session, name),
    `scale ${args.join(' ')}`,
    careOf(switches, true),
    (facts) => requireLaunchable(planScale(facts, requests)),
  );
  return { kind: 'proposals', proposals: [proposal], warnings: [] };
};
