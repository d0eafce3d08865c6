import type { Handler } from '../../../engine/commands/command.ts';
import { findCluster } from '../../../engine/commands/lookup.ts';
import { planOptionsOf } from '../../../engine/plan/extend.ts';
import { requireLaunchable } from '../../../engine/plan/launchable.ts';
import { proposeExtended } from '../../../engine/plan/propose.ts';
import { parseCounts } from '../plan/counts.ts';
import { planScale } from '../plan/scale.ts';

export const scale: Handler = async (session, { args, switches }) => {
  const [name = '', ...counts] = args;
  const requests = parseCounts(counts);
  const proposal = await proposeExtended(
    session,
    findCluster(session, name),
    `scale ${args.join(' ')}`,
    planOptionsOf(switches, true),
    (facts) => requireLaunchable(planScale(facts, requests)),
  );
  return { kind: 'proposals', proposals: [proposal], warnings: [] };
};
