import { MusterError } from '../../../base/errors.ts';
import type { Handler } from '../../../engine/commands/command.ts';
import { findCluster, findTargets } from '../../../engine/commands/lookup.ts';
import { planOptionsOf } from '../../../engine/plan/extend.ts';
import { requireLaunchable } from '../../../engine/plan/launchable.ts';
import { proposeExtended } from '../../../engine/plan/propose.ts';
import { withImagesPinned } from '../../../model/cluster.ts';
import { formatTarget } from '../../../model/target.ts';
import { planRebuild } from '../plan/rebuild.ts';

export const rebuild: Handler = async (session, { args, values, switches }) => {
  const batch = values.get('batch') ?? '1';
  if (!/^[1-9]\d{0,4}$/.test(batch))
    throw new MusterError('usage', `--batch ${batch} is not a count. Write a whole number from 1 to 99999.`);
  const proposals = findTargets(session, args).map(async ({ cluster: { name }, targets }) => {
    const cluster = findCluster(session, name);
    const editing = await session.clouds.editing(cluster.cloud);
    const command = `rebuild ${targets.map(formatTarget).join(' ')}${values.has('batch') ? ` --batch ${batch}` : ''}`;
    const proposal = await proposeExtended(session, cluster, command, planOptionsOf(switches, false), (facts) =>
      requireLaunchable(planRebuild(facts, targets, Number(batch))),
    );
    // An image or a size that the cloud has withdrawn must show before the old machine has gone.
    const pools = cluster.template.pools.map((pool) => ({ ...pool, count: 0 }));
    await editing.revise(cluster, withImagesPinned({ ...cluster.template, pools }, cluster));
    await editing.checkRebuild?.(cluster);
    return proposal;
  });
  return { kind: 'proposals', proposals: await Promise.all(proposals), warnings: [] };
};
